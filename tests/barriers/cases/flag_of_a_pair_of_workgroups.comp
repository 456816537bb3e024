// expect: divergent-barrier
// Two workgroups have one flag.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Flags { uint flags[]; };

void main() {
    uint group = gl_WorkGroupID.x;
    uint lane = gl_LocalInvocationIndex;
    if (lane == 0u) flags[group / 2u] = 1u;
    memoryBarrierBuffer();
    barrier();
    if (flags[group / 2u] == 0u) return;
    barrier(); // <- barrier
}
