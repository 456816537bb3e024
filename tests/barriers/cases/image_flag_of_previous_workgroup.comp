// expect: divergent-barrier
// The workgroup to the left writes that texel.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0, r32ui) coherent uniform uimage2D ready;

void main() {
    uint lane = gl_LocalInvocationIndex;
    ivec2 tile = ivec2(gl_WorkGroupID.xy);
    if (lane == 0u) imageStore(ready, tile, uvec4(1u));
    memoryBarrierImage();
    barrier();
    if (imageLoad(ready, tile - ivec2(1, 0)).x == 0u) return;
    barrier(); // <- barrier
}
