// expect: ok
// Each workgroup writes only its own 64 elements.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Flags { uint flags[]; };

void main() {
    uint group = gl_WorkGroupID.x;
    uint lane = gl_LocalInvocationIndex;
    flags[gl_GlobalInvocationID.x] = lane;
    memoryBarrierBuffer();
    barrier();
    if (flags[group * 64u + 63u] == 0u) return;
    barrier();
}
