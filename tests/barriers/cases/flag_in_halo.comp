// expect: divergent-barrier
// Each workgroup also writes the first element of the next.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Flags { uint flags[]; };

void main() {
    uint group = gl_WorkGroupID.x;
    uint lane = gl_LocalInvocationIndex;
    flags[gl_GlobalInvocationID.x + 1u] = lane;
    memoryBarrierBuffer();
    barrier();
    if (flags[group * 64u] == 0u) return;
    barrier(); // <- barrier
}
