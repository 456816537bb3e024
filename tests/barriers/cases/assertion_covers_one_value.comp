// expect: divergent-barrier
// The assertion holds for its result, and not for what is added to it.
#version 460
#include <muster.glsl>
layout(local_size_x = 64) in;
layout(binding = 2) readonly buffer Table { uint table[]; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    for (uint i = lid; i < muster_assumeUniform(table[gid]); i++) {
        barrier(); // <- barrier
    }
}
