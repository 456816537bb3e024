// expect: divergent-barrier
// 63 takes one halving less than the others.
#version 460
layout(local_size_x = 64) in;

void main() {
    for (uint i = gl_LocalInvocationIndex + 63u; i > 1u; i >>= 1) barrier(); // <- barrier
}
