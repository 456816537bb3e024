muster_executable(muster_barrier_oracle PRIVATE muster muster_device muster_support muster_test_support SPIRV-Tools-opt)
add_test(NAME barriers.lavapipe COMMAND muster_barrier_oracle lavapipe 0 200)
add_test(NAME barriers.interleavings COMMAND muster_barrier_oracle interleavings 0 300)
set_tests_properties(barriers.lavapipe barriers.interleavings PROPERTIES TIMEOUT 600)
