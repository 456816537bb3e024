muster_tests(analysis PRIVATE muster muster_passes)
