// expect: ok
// The scan's last element is the amount of work, and the loop over it writes another array.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 1) buffer Keys { uint keys[]; };
shared float tile[64];
shared uint slots[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    slots[lid] = keys[gid];
    for (uint offset = 1u; offset < 64u; offset *= 2u) {
        barrier();
        uint left = lid >= offset ? slots[lid - offset] : 0u;
        barrier();
        slots[lid] += left;
    }
    barrier();
    for (uint base = 0u; base < slots[63]; base += 64u) {
        tile[lid] = data[base + lid];
        barrier();
        data[base + lid] = tile[63u - lid];
        barrier();
    }
}
