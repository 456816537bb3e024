# The libraries that go with an installation on Windows. The Vulkan loader is the system's.

set(CPACK_GENERATOR ZIP)

# A DLL doesn't say where its libraries are, so they are looked for beside the command, the dependencies and the compiler.
list(TRANSFORM CMAKE_PREFIX_PATH APPEND /bin OUTPUT_VARIABLE folders)
cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH compilerFolder)
list(APPEND folders "${compilerFolder}" ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
if(NOT CMAKE_HOST_WIN32)
    install(CODE "set(CMAKE_GET_RUNTIME_DEPENDENCIES_PLATFORM windows+pe)
                  set(CMAKE_GET_RUNTIME_DEPENDENCIES_TOOL objdump)
                  set(CMAKE_GET_RUNTIME_DEPENDENCIES_COMMAND \"${CMAKE_OBJDUMP}\")")
endif()
# Windows' own are also named, for a host that doesn't have them.
install(RUNTIME_DEPENDENCY_SET needed DESTINATION bin DIRECTORIES "$<TARGET_FILE_DIR:muster_command>" ${folders}
        PRE_EXCLUDE_REGEXES "^(api|ext)-ms-" "^(advapi|kernel|ole|shell|user|ws2_)32\\.dll$"
                            "^(dbghelp|iphlpapi|msvcrt|psapi|ucrtbase|userenv|vcruntime140(_1)?)\\.dll$"
        POST_EXCLUDE_REGEXES "[/\\\\][Ss]ystem32[/\\\\]")
if(MUSTER_WITH_SLANG)
    cmake_path(GET Slang_LIBRARY PARENT_PATH slangFolder)
    file(GLOB slangLibraries "${slangFolder}/slang-gl*.dll")
    install(FILES "${Slang_LIBRARY}" ${slangLibraries} DESTINATION lib/muster)
endif()
