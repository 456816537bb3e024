# A cross-compiled platform with no shared libraries still gets its shaders, from the host's tool.
get_property(muster_CAN_LINK GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
if(muster_CAN_LINK)
    include("${CMAKE_CURRENT_LIST_DIR}/muster-targets.cmake")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/muster_add_shaders.cmake")

# Where muster.glsl and muster.slang are, for other compilers and for editors.
get_filename_component(muster_SHADER_INCLUDE_DIR "${CMAKE_CURRENT_LIST_DIR}/../../../share/muster" ABSOLUTE)
