muster_executable(muster_race_oracle PRIVATE muster)
# Unlike other tests it spends its time in its own code, the interpreter.
target_compile_options(muster_race_oracle PRIVATE -O1)
add_test(NAME races.oracle COMMAND muster_race_oracle 0 300)
set_tests_properties(races.oracle PROPERTIES TIMEOUT 600)
