# Linked as other projects are, so these reach only what the shared library exports.
muster_tests(api PRIVATE muster::muster)
