add_test(NAME scale COMMAND "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/scale_test.py")
set_tests_properties(scale PROPERTIES TIMEOUT 600 ENVIRONMENT
                     "MUSTER=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/muster;PYTHONPATH=${PROJECT_SOURCE_DIR}/tools/bench")
