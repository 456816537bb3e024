if(NOT MUSTER_WITH_LAYER)
    return()
endif()
muster_guest_module(muster_layer SOURCES "${PROJECT_SOURCE_DIR}/source/live/protocol.cpp" PRIVATE Vulkan::Headers)
set_target_properties(muster_layer PROPERTIES OUTPUT_NAME VkLayer_muster_check)
if(NOT WIN32)
    # The loader unloads a layer with each instance, and this one has a muster process to remember.
    target_link_options(muster_layer PRIVATE LINKER:-z,nodelete)
endif()
muster_export_only(muster_layer vkNegotiateLoaderLayerInterfaceVersion)
# So that the loader in an application of the other width passes the layer over.
set_target_properties(muster_layer PROPERTIES MUSTER_POINTER_SIZE ${CMAKE_SIZEOF_VOID_P})
add_dependencies(muster_layer muster_command)
file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/share/vulkan/explicit_layer.d/VkLayer_muster_check.json"
     INPUT manifest.json.in)
