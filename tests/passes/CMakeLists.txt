muster_tests(passes PRIVATE muster muster_passes)
muster_script_tests(passes)
