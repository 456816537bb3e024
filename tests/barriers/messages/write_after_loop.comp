// The path to the write goes round the loop, but the write is not in a next iteration.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; uint rounds; };
shared uint slots[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    for (uint i = 0u; i < rounds; i++) {
        barrier();
        if (slots[i] == 0u) continue;
        barrier();
    }
    slots[lid] = 1u;
}
