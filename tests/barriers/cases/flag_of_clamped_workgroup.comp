// expect: divergent-barrier
// All workgroups past the last share its flag.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Flags { uint flags[]; };
layout(push_constant) uniform Params { uint count; };

void main() {
    uint group = gl_WorkGroupID.x;
    uint lane = gl_LocalInvocationIndex;
    if (lane == 0u) flags[min(group, count)] = 1u;
    memoryBarrierBuffer();
    barrier();
    if (flags[min(group, count)] == 0u) return;
    barrier(); // <- barrier
}
