option(MUSTER_FUZZ "Link muster_fuzz with libFuzzer; tools/fuzz/run sets this" OFF)
set(libraries muster muster_check muster_device muster_diagnostics muster_inspect muster_ir muster_driver
    muster_spirv_tools muster_support)
if(MUSTER_FUZZ)
    muster_executable(muster_fuzz PRIVATE ${libraries})
    target_link_options(muster_fuzz PRIVATE -fsanitize=fuzzer)
    set_source_files_properties(spirv_mutator.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
else()
    # Compiled with every build, so that it keeps up with what it calls.
    muster_library(muster_fuzz PRIVATE ${libraries})
    target_compile_options(muster_fuzz PRIVATE -O0)
endif()
# Its spirv.hpp has the same include guard as the spirv.hpp11 of the other sources.
set_source_files_properties(spirv_mutator.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
