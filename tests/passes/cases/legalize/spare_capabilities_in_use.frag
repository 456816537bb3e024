// Legalization drops only the capabilities that nothing uses.
// flags: --legalize-hlsl vulkan1.2
// has 1: OpCapability MinLod
// has 1: OpCapability InterpolationFunction
// has 1: OpCapability StorageImageReadWithoutFormat
// has 1: OpCapability FragmentShaderSampleInterlockEXT
// has 1: OpCapability GroupNonUniformPartitioned
// has 1: OpCapability RayQueryKHR
#version 460
#extension GL_ARB_fragment_shader_interlock : require
#extension GL_ARB_sparse_texture_clamp : require
#extension GL_EXT_ray_query : require
#extension GL_EXT_shader_image_load_formatted : require
#extension GL_NV_shader_subgroup_partitioned : require
layout(sample_interlock_ordered) in;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform image2D plain;
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 colour;
void main() {
    beginInvocationInterlockARB();
    colour = textureClampARB(picture, interpolateAtCentroid(place), 1.0) + imageLoad(plain, ivec2(0));
    endInvocationInterlockARB();
    rayQueryEXT query;
    colour += subgroupPartitionedAddNV(float(rayQueryProceedEXT(query)), uvec4(15, 0, 0, 0));
}
