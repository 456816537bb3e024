muster_script_tests(races)
add_subdirectory(oracle)
