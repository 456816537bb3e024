# Slang is loaded at run time, so this gives Slang::Headers and the paths Slang_LIBRARY and Slang_SLANGC.

find_path(Slang_INCLUDE_DIR slang.h PATH_SUFFIXES slang)
if(WIN32)
    find_file(Slang_LIBRARY slang-compiler.dll PATH_SUFFIXES bin)
else()
    find_library(Slang_LIBRARY slang-compiler)
endif()
find_program(Slang_SLANGC slangc)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Slang REQUIRED_VARS Slang_LIBRARY Slang_INCLUDE_DIR REASON_FAILURE_MESSAGE
    "Run tools/setup and use a preset, install the Vulkan SDK, or configure with -DMUSTER_WITH_SLANG=OFF.")

if(Slang_FOUND AND NOT TARGET Slang::Headers)
    add_library(Slang::Headers INTERFACE IMPORTED)
    target_include_directories(Slang::Headers INTERFACE "${Slang_INCLUDE_DIR}")
endif()
