muster_library(muster_support PUBLIC Threads::Threads muster_cereal muster_pfr PRIVATE muster_utfcpp ${CMAKE_DL_LIBS}
               EXCLUDE "^workers/")
target_include_directories(muster_support SYSTEM PRIVATE "${MUSTER_XXHASH_INCLUDE_DIR}")
add_subdirectory(workers)
