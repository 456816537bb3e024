muster_script_tests(slang)
