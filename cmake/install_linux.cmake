# The libraries that go with an installation on Linux, and how its parts find them.

set(CPACK_GENERATOR TGZ)

# The C++ runtime is the system's. A program has only one, so ours must never be found through libmuster.
install(RUNTIME_DEPENDENCY_SET needed DESTINATION lib/muster
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|stdc\\+\\+|gcc_s)\\.so" POST_EXCLUDE_REGEXES "^(/usr)?/lib")

# Left to itself, CMake pads the build's search path with empty entries, which mean the current folder to the loader.
# So the target is linked with its installed path and the dependencies' folders, and those are cut off on installing.
function(muster_search_path target folder)
    get_filename_component(dependencies "${SPIRV-Tools_DIR}/../.." ABSOLUTE)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "${ARGN};${dependencies}" BUILD_WITH_INSTALL_RPATH ON
                          INSTALL_RPATH_USE_LINK_PATH ON)
    # DT_RPATH goes before LD_LIBRARY_PATH, where a Vulkan SDK may have put another SPIRV-Tools.
    target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
    list(JOIN ARGN ":" installed)
    install(CODE "file(RPATH_SET FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/$<TARGET_FILE_NAME:${target}>\"
                       NEW_RPATH \"${installed}\")")
endfunction()
muster_search_path(muster_command bin "$ORIGIN/../lib/muster" "$ORIGIN/../lib/muster/vulkan")
muster_search_path(muster_shared lib "$ORIGIN/muster")
if(MUSTER_WITH_GLSLANG)
    muster_search_path(muster_glsl lib/muster "$ORIGIN")
endif()

if(MUSTER_WITH_SLANG)
    cmake_path(GET Slang_LIBRARY PARENT_PATH slangFolder)
    file(GLOB slangLibraries "${slangFolder}/libslang-compiler.so*" "${slangFolder}/libslang-gl*")
    install(FILES ${slangLibraries} DESTINATION lib/muster)
endif()

# In a folder that only the command searches, where they can't stand in for those of a program that links libmuster.
if(MUSTER_WITH_VULKAN)
    file(GLOB vulkanLoader "${SPIRV-Tools_DIR}/../../libvulkan.so.1*")
    install(FILES ${vulkanLoader} DESTINATION lib/muster/vulkan)
    # A driver from the loader's own distribution, such as its lavapipe, may need a newer runtime than the system has.
    if(MUSTER_CXX_RUNTIME)
        file(REAL_PATH "${MUSTER_CXX_RUNTIME}" runtime)
        install(FILES "${runtime}" DESTINATION lib/muster/vulkan RENAME libstdc++.so.6)
    endif()
endif()

# CMake strips only the targets that it has built.
install(CODE "set(strip \"${CMAKE_STRIP}\")")
install(CODE [[
    file(GLOB_RECURSE libraries "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/muster/*.so*")
    foreach(library IN LISTS libraries)
        if(CMAKE_INSTALL_DO_STRIP AND NOT IS_SYMLINK "${library}")
            execute_process(COMMAND "${strip}" --strip-unneeded "${library}" COMMAND_ERROR_IS_FATAL ANY)
        endif()
    endforeach()
]])
