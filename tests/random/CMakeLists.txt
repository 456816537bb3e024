add_subdirectory(generator)
muster_executable(muster_random_tests EXCLUDE "^generator/"
                  PRIVATE muster muster_device muster_random_shaders muster_support muster_test_support SPIRV-Tools-opt)
add_test(NAME random COMMAND muster_random_tests 0 200)
set_tests_properties(random PROPERTIES TIMEOUT 600)
