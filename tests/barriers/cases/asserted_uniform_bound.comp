// expect: ok
// The shader vouches for a value that the check can't follow.
#version 460
#include <muster.glsl>
layout(local_size_x = 64) in;
layout(binding = 2) readonly buffer Table { uint table[]; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    for (uint i = 0u; i < muster_assumeUniform(table[gid]); i++) barrier();
}
