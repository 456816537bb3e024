// expect: racy-exit
// One of twelve unrolled stores hits the flag.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; uint rounds; };
shared uint slots[64];

#define STORE_FOUR(at) slots[at] = 1u; slots[at + 2u] = 1u; slots[at + 4u] = 1u; slots[at + 6u] = 1u;
void main() {
    uint base = count & 15u;
    STORE_FOUR(base) STORE_FOUR(base + 8u) STORE_FOUR(base + 17u)
    if (slots[base + 21u] == 0u) return;
    barrier(); // <- barrier
}
