muster_library(muster_support PUBLIC Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(muster_support SYSTEM PRIVATE "${MUSTER_XXHASH_INCLUDE_DIR}")
