# The installed tree, which can be moved anywhere: bin/muster, lib/libmuster.so, and in lib/muster the parts that they
# load and the libraries that the system doesn't provide.

include(CMakePackageConfigHelpers)

set(modules muster_slang_plugin)
if(MUSTER_WITH_GLSLANG)
    list(APPEND modules muster_glsl)
endif()

# DT_RPATH goes before LD_LIBRARY_PATH, where a Vulkan SDK may have put another SPIRV-Tools.
foreach(target muster_command muster_shared ${modules})
    target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endforeach()
set_target_properties(muster_command PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/muster;$ORIGIN/../lib/muster/vulkan")
set_target_properties(muster_shared PROPERTIES INSTALL_RPATH "$ORIGIN/muster")
set_target_properties(${modules} PROPERTIES INSTALL_RPATH "$ORIGIN")

install(TARGETS muster_command muster_shared EXPORT muster RUNTIME_DEPENDENCY_SET needed
        RUNTIME DESTINATION bin LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(TARGETS ${modules} RUNTIME_DEPENDENCY_SET needed LIBRARY DESTINATION lib/muster)
install(RUNTIME_DEPENDENCY_SET needed DESTINATION lib/muster
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so" POST_EXCLUDE_REGEXES "^(/usr)?/lib")

if(MUSTER_WITH_SLANG)
    cmake_path(GET Slang_LIBRARY PARENT_PATH slangFolder)
    file(GLOB slangLibraries "${slangFolder}/libslang-compiler.so*" "${slangFolder}/libslang-gl*")
    install(FILES ${slangLibraries} DESTINATION lib/muster)
endif()

# In a folder of its own, where it can't stand in for the loader of a program that links libmuster.
if(MUSTER_WITH_VULKAN)
    file(GLOB vulkanLoader "${SPIRV-Tools_DIR}/../../libvulkan.so.1*")
    install(FILES ${vulkanLoader} DESTINATION lib/muster/vulkan)
    install(DIRECTORY shaders/conformance DESTINATION share/muster OPTIONAL)
endif()

file(GLOB shaderApi "${PROJECT_SOURCE_DIR}/shaders/muster.*")
install(FILES ${shaderApi} DESTINATION share/muster)
install(DIRECTORY source/include/muster DESTINATION include)
install(DIRECTORY docs/ DESTINATION share/doc/muster OPTIONAL)
install(FILES LICENSE external/NOTICE DESTINATION share/doc/muster)

set(runtimeFlags "")
if(MUSTER_CXX_RUNTIME)
    set(runtimeFlags " \${libdir}/muster/libstdc++.so.6 -Wl,-rpath,\${libdir}/muster")
endif()
configure_file(cmake/muster.pc.in muster.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/muster.pc" DESTINATION lib/pkgconfig)

install(EXPORT muster NAMESPACE muster:: FILE muster-targets.cmake DESTINATION lib/cmake/muster)
write_basic_package_version_file(package/muster-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES cmake/muster-config.cmake cmake/muster_add_shaders.cmake
        "${PROJECT_BINARY_DIR}/package/muster-config-version.cmake" DESTINATION lib/cmake/muster)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME "muster-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
include(CPack)
