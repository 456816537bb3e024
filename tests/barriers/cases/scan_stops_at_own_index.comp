// expect: divergent-barrier
// Each invocation leaves the scan once the offset passes its index.
#version 460
layout(local_size_x = 64) in;
layout(binding = 1) buffer Keys { uint keys[]; };
shared uint slots[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    slots[lid] = keys[gid];
    for (uint offset = 1u; offset <= lid; offset *= 2u) {
        barrier(); // <- barrier
        uint left = slots[lid - offset];
        barrier(); // <- barrier
        slots[lid] += left;
    }
    keys[gid] = slots[lid];
}
