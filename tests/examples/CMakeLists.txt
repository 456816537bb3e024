# Built in the tree for the compilers' warnings and clang-tidy. tests/package runs them against the archive.
add_subdirectory("${muster_SOURCE_DIR}/examples/engine" engine)
muster_configure_target(engine)

add_library(example_check OBJECT "${muster_SOURCE_DIR}/examples/check.c")
target_link_libraries(example_check PRIVATE muster::muster)
muster_configure_target(example_check)
