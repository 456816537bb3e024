// expect: ok
// The group reads its flag, orders buffers, and only then clears it.
#version 460
layout(local_size_x = 64) in;
layout(binding = 1) buffer Keys { uint keys[]; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    if (keys[group] == 0u) return;
    memoryBarrierBuffer();
    barrier();
    if (lid == 0u) keys[group] = 0u;
}
