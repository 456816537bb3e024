// expect: divergent-barrier
// The next workgroup writes the flag that this one reads.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Flags { uint flags[]; };

void main() {
    uint group = gl_WorkGroupID.x;
    uint lane = gl_LocalInvocationIndex;
    if (lane == 0u) flags[group] = 1u;
    memoryBarrierBuffer();
    barrier();
    if (flags[group + 1u] == 0u) return;
    barrier(); // <- barrier
}
