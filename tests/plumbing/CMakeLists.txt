muster_tests(plumbing PRIVATE muster_support)
