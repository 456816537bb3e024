// expect: divergent-barrier
// The workgroup above writes it.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Flags { uint flags[]; };

void main() {
    uint group = gl_WorkGroupID.x;
    uint lane = gl_LocalInvocationIndex;
    uint at = gl_WorkGroupID.y * gl_NumWorkGroups.x + group;
    if (lane == 0u) flags[at] = 1u;
    memoryBarrierBuffer();
    barrier();
    if (flags[at - gl_NumWorkGroups.x] == 0u) return;
    barrier(); // <- barrier
}
