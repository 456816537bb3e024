muster_script_tests(command)
# The dearest tests start first, so that none is left running alone.
set_tests_properties(command.server PROPERTIES COST 90)
