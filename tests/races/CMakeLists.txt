muster_tests(races FOLDER prover PRIVATE muster muster_passes)
muster_script_tests(races)
add_subdirectory(oracle)
