// expect: divergent-barrier
// The dispatch has rows, and they all use the same flags.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Flags { uint flags[]; };

void main() {
    uint group = gl_WorkGroupID.x;
    uint lane = gl_LocalInvocationIndex;
    if (lane == 0u) flags[group] = gl_WorkGroupID.y;
    memoryBarrierBuffer();
    barrier();
    if (flags[group] == 0u) return;
    barrier(); // <- barrier
}
