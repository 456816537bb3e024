// expect: ok
// The rows are as long as the host says, and this is the last of the own row.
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
    if (flags[(group + 1u) * count - 1u] == 0u) return;
    barrier();
}
