// expect: ok
// All of 64 to 127 take six halvings to reach 1.
#version 460
layout(local_size_x = 64) in;

void main() {
    for (uint i = gl_LocalInvocationIndex + 64u; i > 1u; i >>= 1) barrier();
}
