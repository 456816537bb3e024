// expect: missing-non-uniform
// An atomic reaches its image through a pointer to a texel.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0, r32ui) uniform uimage2D counters[8];

void main() {
    imageAtomicAdd(counters[gl_LocalInvocationIndex % 8u], ivec2(0), 1u); // <- here
}
