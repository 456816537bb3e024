// expect: ok
// Twelve unrolled stores all pass the flag by.
#version 460
layout(local_size_x = 64) in;
layout(binding = 2) readonly buffer Table { uint table[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared uint slots[64];

#define STORE_FOUR(at) slots[at] = 1u; slots[at + 2u] = 1u; slots[at + 4u] = 1u; slots[at + 6u] = 1u;
void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    uint base = count & 15u;
    if (lid == 0u) slots[base + 9u] = table[group];
    barrier();
    STORE_FOUR(base) STORE_FOUR(base + 8u) STORE_FOUR(base + 17u)
    if (slots[base + 9u] == 0u) return;
    barrier();
}
