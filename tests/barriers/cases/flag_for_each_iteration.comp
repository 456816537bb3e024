// expect: ok
// Each iteration has a flag of its own.
#version 460
layout(local_size_x = 64) in;
layout(binding = 2) readonly buffer Table { uint table[]; };
shared uint slots[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    for (uint i = 0u; i < 64u; i++) {
        if (lid == 0u) slots[i] = table[group + i];
        barrier();
        if (slots[i] == 0u) return;
    }
}
