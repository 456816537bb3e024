find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
set(needs "${CMAKE_CURRENT_BINARY_DIR}/capability_needs.cpp")
add_custom_command(OUTPUT "${needs}"
    COMMAND Python3::Interpreter transform/stage/generate_capability_needs.py "${MUSTER_SPIRV_GRAMMAR_DIR}" "${needs}"
    DEPENDS transform/stage/generate_capability_needs.py "${MUSTER_SPIRV_GRAMMAR_DIR}/spirv.core.grammar.json"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    VERBATIM)

muster_library(muster_analysis FOLDER analysis PUBLIC muster_ir PRIVATE muster_diagnostics muster_support)
muster_library(muster_execute FOLDER execute PUBLIC muster_analysis PRIVATE muster_diagnostics muster_support)
muster_library(muster_check FOLDER check PUBLIC muster_execute PRIVATE muster_diagnostics muster_support)
muster_library(muster_plan FOLDER plan PUBLIC muster_check PRIVATE muster_diagnostics muster_support)
muster_library(muster_transform FOLDER transform PUBLIC muster_plan PRIVATE muster_diagnostics muster_support
               SOURCES "${needs}")

# All five rooms.
add_library(muster_passes INTERFACE)
target_link_libraries(muster_passes INTERFACE muster_transform)
