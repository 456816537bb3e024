// expect: divergent-barrier
// One before the own row is the last of the row before.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Flags { uint flags[]; };
layout(push_constant) uniform Params { uint count; };

void main() {
    uint group = gl_WorkGroupID.x;
    uint lane = gl_LocalInvocationIndex;
    for (uint i = lane; i < count; i += 64u) flags[group * count + i] = i;
    memoryBarrierBuffer();
    barrier();
    if (flags[group * count - 1u] == 0u) return;
    barrier(); // <- barrier
}
