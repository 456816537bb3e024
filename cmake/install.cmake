# The installed tree, which can be moved anywhere: bin/muster, lib/libmuster.so, and in lib/muster the parts that they
# load and the libraries that the system doesn't provide.

include(CMakePackageConfigHelpers)

set(modules muster_slang_plugin)
if(MUSTER_WITH_GLSLANG)
    list(APPEND modules muster_glsl)
endif()

install(TARGETS muster_command muster_shared EXPORT muster RUNTIME_DEPENDENCY_SET needed
        RUNTIME DESTINATION bin LIBRARY DESTINATION lib INCLUDES DESTINATION include)
get_target_property(standIns muster_command MUSTER_STAND_INS)
install(FILES ${standIns} DESTINATION bin)
install(TARGETS ${modules} RUNTIME_DEPENDENCY_SET needed LIBRARY DESTINATION lib/muster)
install(RUNTIME_DEPENDENCY_SET needed DESTINATION lib/muster
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so" POST_EXCLUDE_REGEXES "^(/usr)?/lib")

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

# In a folder of its own, where it can't stand in for the loader of a program that links libmuster.
if(MUSTER_WITH_VULKAN)
    file(GLOB vulkanLoader "${SPIRV-Tools_DIR}/../../libvulkan.so.1*")
    install(FILES ${vulkanLoader} DESTINATION lib/muster/vulkan)
    install(DIRECTORY shaders/conformance DESTINATION share/muster)
endif()

if(TARGET muster_layer)
    install(TARGETS muster_layer LIBRARY DESTINATION lib/muster)
    install(DIRECTORY "${PROJECT_BINARY_DIR}/share/vulkan" DESTINATION share)
endif()

file(GLOB shaderApi "${PROJECT_SOURCE_DIR}/shaders/muster.*")
install(FILES ${shaderApi} DESTINATION share/muster)
install(DIRECTORY source/include/muster DESTINATION include)
install(DIRECTORY docs/ DESTINATION share/doc/muster)
install(FILES CHANGELOG.md LICENSE external/NOTICE DESTINATION share/doc/muster)

set(runtimeFlags "")
if(MUSTER_CXX_RUNTIME)
    set(runtimeFlags " \${libdir}/muster/libstdc++.so.6 -Wl,-rpath,\${libdir}/muster")
endif()
configure_file(cmake/muster.pc.in muster.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/muster.pc" DESTINATION lib/pkgconfig)

install(EXPORT muster NAMESPACE muster:: FILE muster-targets.cmake DESTINATION lib/cmake/muster)
write_basic_package_version_file(package/muster-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES cmake/muster-config.cmake cmake/muster_add_shaders.cmake
        "${PROJECT_BINARY_DIR}/package/muster-config-version.cmake" DESTINATION lib/cmake/muster)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME "muster-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
include(CPack)
