// expect: ok
// The host's table gives each workgroup its slot.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Flags { uint flags[]; };
layout(binding = 1) readonly buffer Table { uint table[]; };

void main() {
    uint group = gl_WorkGroupID.x;
    uint lane = gl_LocalInvocationIndex;
    if (lane == 0u) flags[table[group]] = 1u;
    memoryBarrierBuffer();
    barrier();
    if (flags[table[group]] == 0u) return;
    barrier();
}
