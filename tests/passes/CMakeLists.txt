muster_tests(passes PRIVATE muster muster_passes)
