// expect: divergent-barrier
// The host says how far to look back.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Flags { uint flags[]; };
layout(push_constant) uniform Params { uint count; };

void main() {
    uint group = gl_WorkGroupID.x;
    uint lane = gl_LocalInvocationIndex;
    if (lane == 0u) flags[group] = 1u;
    memoryBarrierBuffer();
    barrier();
    if (flags[group - count] == 0u) return;
    barrier(); // <- barrier
}
