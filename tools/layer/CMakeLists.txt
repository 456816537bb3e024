if(NOT MUSTER_WITH_LAYER)
    return()
endif()
# As the plugin does, the layer lives in someone else's process: it depends on the C library alone.
set(source "${PROJECT_SOURCE_DIR}/source")
muster_module(muster_layer SOURCES "${source}/live/protocol.cpp" "${source}/support/files.cpp" "${source}/support/os.cpp"
              "${source}/support/text.cpp")
set_target_properties(muster_layer PROPERTIES OUTPUT_NAME VkLayer_muster_check LINK_LIBRARIES
                      "fmt::fmt-header-only;muster_utfcpp;nlohmann_json::nlohmann_json;Vulkan::Headers;${CMAKE_DL_LIBS}")
target_include_directories(muster_layer SYSTEM PRIVATE "${MUSTER_XXHASH_INCLUDE_DIR}")
# The loader unloads a layer with each instance, and this one has a muster process to remember.
target_link_options(muster_layer PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections LINKER:-z,nodelete)
muster_export_only(muster_layer vkNegotiateLoaderLayerInterfaceVersion)
# So that the loader in an application of the other width passes the layer over.
set_target_properties(muster_layer PROPERTIES MUSTER_POINTER_SIZE ${CMAKE_SIZEOF_VOID_P})
add_dependencies(muster_layer muster_command)
file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/share/vulkan/explicit_layer.d/VkLayer_muster_check.json"
     INPUT manifest.json.in)
