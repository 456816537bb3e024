// expect: divergent-barrier
// Each invocation looks at the bucket of its own key.
#version 460
layout(local_size_x = 64) in;
layout(binding = 1) buffer Keys { uint keys[]; };
shared uint slots[64];
shared uint histogram[16];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    uint digit = keys[gid] & 15u;
    if (lid < 16u) histogram[lid] = 0u;
    barrier();
    uint rank = atomicAdd(histogram[digit], 1u);
    barrier();
    if (histogram[digit] == 1u) return;
    slots[rank] = keys[gid];
    barrier(); // <- barrier
    keys[gid] = slots[lid];
}
