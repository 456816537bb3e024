# The libraries that go with an installation on Windows. The Vulkan loader is the system's.

set(CPACK_GENERATOR ZIP)

install(RUNTIME_DEPENDENCY_SET needed DESTINATION bin PRE_EXCLUDE_REGEXES "^(api|ext)-ms-"
        POST_EXCLUDE_REGEXES "[/\\\\][Ss]ystem32[/\\\\]")
if(MUSTER_WITH_SLANG)
    cmake_path(GET Slang_LIBRARY PARENT_PATH slangFolder)
    file(GLOB slangLibraries "${slangFolder}/slang-gl*.dll")
    install(FILES "${Slang_LIBRARY}" ${slangLibraries} DESTINATION lib/muster)
endif()
