#version 460
layout(local_size_x = 4, local_size_y = 2) in;
layout(binding = 0, rgba8) uniform image2DArray layers;
layout(binding = 1, r32ui) coherent uniform uimage2D counts;
layout(binding = 2) uniform sampler2D colors[2];
layout(binding = 3) uniform sampler2DShadow depths;
layout(binding = 4) uniform texture3D volume;
layout(binding = 5) uniform sampler filtering;
layout(binding = 6, r32i) uniform iimageBuffer texels;

void main() {
    ivec3 id = ivec3(gl_GlobalInvocationID);
    vec4 color = imageLoad(layers, id) + texelFetchOffset(colors[id.z], id.xy, id.y, ivec2(1, -1));
    color += textureLod(colors[0], color.xy, color.z) + textureProjGrad(colors[0], color.xyz, color.xy, color.zw);
    color += textureGatherOffsets(colors[0], color.xy, ivec2[](ivec2(0), ivec2(1), ivec2(-1), ivec2(2)), 1);
    color += textureGather(depths, color.xy, color.z) + textureLod(sampler3D(volume, filtering), color.xyz, 0.5);
    while (imageAtomicAdd(counts, id.xy, 1) < textureQueryLevels(colors[0])) memoryBarrierImage();
    imageStore(texels, textureSize(colors[0], id.y).x, imageSize(layers).xyzz);
    imageStore(layers, id.yxz, color);
}
