// expect: racy-exit
// The memory barrier names the wrong kind of memory.
#version 460
layout(local_size_x = 64) in;
layout(binding = 2) readonly buffer Table { uint table[]; };
layout(binding = 3, r32ui) coherent uniform uimage2D mask;

void main() {
    uint gid = gl_GlobalInvocationID.x;
    imageAtomicOr(mask, ivec2(gl_WorkGroupID.xy), table[gid]);
    memoryBarrierBuffer();
    barrier();
    if (imageLoad(mask, ivec2(gl_WorkGroupID.xy)).x == 0u) return;
    barrier(); // <- barrier
}
