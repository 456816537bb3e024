// expect: ok
// The frontier's size is read and reset in different intervals.
#version 460
layout(local_size_x = 64) in;
layout(binding = 2) readonly buffer Table { uint table[]; };
shared uint slots[64];
shared uint size, nextSize;

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    if (lid == 0u) { size = 1u; nextSize = 0u; slots[0] = group; }
    barrier();
    while (size > 0u) {
        uint node = lid < size ? slots[lid] : 0u;
        barrier();
        if (table[node] != 0u) slots[atomicAdd(nextSize, 1u)] = table[node];
        barrier();
        if (lid == 0u) { size = nextSize; nextSize = 0u; }
        barrier();
    }
}
