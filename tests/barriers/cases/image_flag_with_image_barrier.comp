// expect: ok
// The group's own texel is written, released and then read.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; uint rounds; };
layout(binding = 3, r32ui) coherent uniform uimage2D mask;

void main() {
    uint lid = gl_LocalInvocationID.x;
    if (lid == 0u) imageStore(mask, ivec2(gl_WorkGroupID.xy), uvec4(count));
    memoryBarrierImage();
    barrier();
    if (imageLoad(mask, ivec2(gl_WorkGroupID.xy)).x == 0u) return;
    barrier();
}
