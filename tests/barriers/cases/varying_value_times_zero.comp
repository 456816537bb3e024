// expect: ok
// This permutation's stride is 0.
#version 460
layout(local_size_x = 64) in;
layout(binding = 2) readonly buffer Table { uint table[]; };
const uint stride = 0u;

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    for (uint i = 0u; i < table[group + lid * stride]; i++) barrier();
}
