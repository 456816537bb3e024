muster_script_tests(engine)
