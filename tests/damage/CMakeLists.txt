muster_executable(muster_damage_tests SOURCES "${PROJECT_SOURCE_DIR}/tools/fuzz/spirv_mutator.cpp"
                  PRIVATE muster muster_frontend muster_inspect muster_ir muster_spirv_tools muster_test_support)
# It includes another header of SPIR-V's enums than the IR does.
set_target_properties(muster_damage_tests PROPERTIES UNITY_BUILD OFF)
add_dependencies(muster_unit_tests muster_damage_tests)
add_test(NAME damage COMMAND muster_damage_tests 0 1500 "${PROJECT_SOURCE_DIR}/tests/passes/cases")
set_tests_properties(damage PROPERTIES TIMEOUT 600)
