muster_library(muster_test_support PUBLIC muster_support GTest::gmock PRIVATE muster_spirv_tools)
cmake_path(SET dependencies NORMALIZE "${MUSTER_SPIRV_GRAMMAR_DIR}/../../..")
set_source_files_properties(paths.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS
    "MUSTER_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";MUSTER_BINARY_DIR=\"${PROJECT_BINARY_DIR}\";MUSTER_DEPENDENCY_DIR=\"${dependencies}\"")
