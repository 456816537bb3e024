muster_script_tests(link)
