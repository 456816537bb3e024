// expect: ok
// All search one settled array for one key, so they leave the loop together.
#version 460
layout(local_size_x = 64) in;
layout(binding = 1) buffer Keys { uint keys[]; };
shared uint slots[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    slots[lid] = keys[gid];
    barrier();
    uint low = 0u, high = 64u;
    while (low < high) {
        uint middle = (low + high) / 2u;
        if (slots[middle] < group) low = middle + 1u;
        else high = middle;
    }
    for (uint i = 0u; i < low; i++) barrier();
}
