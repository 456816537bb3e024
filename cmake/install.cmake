# The installed tree, which can be moved anywhere: bin/muster, lib/libmuster.so, and in lib/muster the parts that they
# load and the libraries that the system doesn't provide.

include(CMakePackageConfigHelpers)

set(modules muster_slang_plugin)
if(MUSTER_WITH_GLSLANG)
    list(APPEND modules muster_glsl)
endif()

install(TARGETS muster_command muster_shared EXPORT muster RUNTIME_DEPENDENCY_SET needed
        RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib INCLUDES DESTINATION include)
get_target_property(standIns muster_command MUSTER_STAND_INS)
install(FILES ${standIns} DESTINATION bin)
install(TARGETS ${modules} RUNTIME_DEPENDENCY_SET needed LIBRARY DESTINATION lib/muster)
if(TARGET muster_layer)
    install(TARGETS muster_layer LIBRARY DESTINATION lib/muster)
    install(DIRECTORY "${PROJECT_BINARY_DIR}/share/vulkan" DESTINATION share)
endif()
if(WIN32)
    include(cmake/install_windows.cmake)
else()
    include(cmake/install_linux.cmake)
endif()
if(MUSTER_WITH_VULKAN)
    install(DIRECTORY shaders/conformance DESTINATION share/muster)
endif()

file(GLOB shaderApi "${PROJECT_SOURCE_DIR}/shaders/muster.*")
install(FILES ${shaderApi} DESTINATION share/muster)
install(DIRECTORY source/include/muster DESTINATION include)
install(DIRECTORY docs/ DESTINATION share/doc/muster)
install(FILES CHANGELOG.md LICENSE external/NOTICE DESTINATION share/doc/muster)

configure_file(cmake/muster.pc.in muster.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/muster.pc" DESTINATION lib/pkgconfig)

install(EXPORT muster NAMESPACE muster:: FILE muster-targets.cmake DESTINATION lib/cmake/muster)
write_basic_package_version_file(package/muster-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES cmake/muster-config.cmake cmake/muster_add_shaders.cmake
        "${PROJECT_BINARY_DIR}/package/muster-config-version.cmake" DESTINATION lib/cmake/muster)

set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME "muster-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
include(CPack)
