muster_script_tests(barriers)
add_subdirectory(oracle)
