set(grammar "${MUSTER_SPIRV_GRAMMAR_DIR}/spirv.core.grammar.json")
set(generator "${CMAKE_CURRENT_SOURCE_DIR}/generate_tables.py")
add_custom_command(OUTPUT vulkan_tables.cpp
    COMMAND Python3::Interpreter "${generator}" "${MUSTER_VULKAN_REGISTRY}" "${grammar}" vulkan_tables.cpp
    DEPENDS "${generator}" "${MUSTER_VULKAN_REGISTRY}" "${grammar}" VERBATIM)

muster_library(muster_reflect SOURCES "${CMAKE_CURRENT_BINARY_DIR}/vulkan_tables.cpp"
               PRIVATE muster muster_passes muster_diagnostics muster_support nlohmann_json::nlohmann_json)
