# Tests gain nothing from optimization, and GoogleTest's macros are slow to optimize.
add_compile_options($<$<NOT:$<BOOL:${MSVC}>>:-O0>)
muster_add_folders_in("${CMAKE_CURRENT_SOURCE_DIR}")
