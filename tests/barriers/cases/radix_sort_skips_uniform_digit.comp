// expect: ok
// A pass is skipped when one bucket holds all keys; the histogram is cleared only after a barrier.
#version 460
layout(local_size_x = 64) in;
layout(binding = 1) buffer Keys { uint keys[]; };
shared uint slots[64];
shared uint histogram[16];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    uint key = keys[gid];
    for (uint shift = 0u; shift < 32u; shift += 4u) {
        barrier();
        if (lid < 16u) histogram[lid] = 0u;
        barrier();
        uint rank = atomicAdd(histogram[bitfieldExtract(key, int(shift), 4)], 1u);
        barrier();
        bool isTrivial = false;
        for (uint digit = 0u; digit < 16u; digit++) isTrivial = isTrivial || histogram[digit] == 64u;
        if (isTrivial) continue;
        slots[rank] = key;
        barrier();
        key = slots[lid];
    }
    keys[gid] = key;
}
