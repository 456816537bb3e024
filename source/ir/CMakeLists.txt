find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
set(tables "${CMAKE_CURRENT_BINARY_DIR}/grammar_tables.cpp")
add_custom_command(OUTPUT "${tables}"
    COMMAND Python3::Interpreter generate_grammar.py "${MUSTER_SPIRV_GRAMMAR_DIR}" opcode_facts.txt "${tables}"
    DEPENDS generate_grammar.py opcode_facts.txt "${MUSTER_SPIRV_GRAMMAR_DIR}/spirv.core.grammar.json"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    VERBATIM)
muster_library(muster_ir PUBLIC SPIRV-Headers::SPIRV-Headers PRIVATE muster_diagnostics muster_support SOURCES "${tables}")
