// flags: vulkan1.2
// has 1: OpCapability SampledImageArrayNonUniformIndexing
// has 1: OpCapability StorageImageArrayNonUniformIndexing
// has 1: OpCapability StorageBufferArrayNonUniformIndexing
// has 1: OpCapability UniformBufferArrayNonUniformIndexing
// has 1: OpCapability UniformTexelBufferArrayNonUniformIndexing
// has 1: OpCapability StorageTexelBufferArrayNonUniformIndexing
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform sampler2D textures[];
layout(binding = 1, r32f) uniform image2D images[];
layout(binding = 2) buffer Data { float value; } buffers[];
layout(binding = 3) uniform Gain { float value; } gains[];
layout(binding = 4) uniform samplerBuffer tables[];
layout(binding = 5, r32f) uniform imageBuffer rows[];
void mixAll(uint i) {
    buffers[i].value = textureLod(textures[i], vec2(0), 0).x + imageLoad(images[i], ivec2(0)).x + gains[i].value +
                       texelFetch(tables[i], 0).x + imageLoad(rows[i], 0).x;
}
void main() { mixAll(nonuniformEXT(gl_GlobalInvocationID.x)); }
