include("${CMAKE_CURRENT_LIST_DIR}/muster-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/muster_add_shaders.cmake")

# Where muster.glsl and muster.slang are, for other compilers and for editors.
get_filename_component(muster_SHADER_INCLUDE_DIR "${CMAKE_CURRENT_LIST_DIR}/../../../share/muster" ABSOLUTE)
