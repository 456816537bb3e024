// expect: divergent-barrier
// In 32 bits the divisor is 3, not 2^32 + 3.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint n, k; };

void main() {
    uint divisor = (n + 0x40000000u) * 4u + 3u - n * 4u;
    if (gl_LocalInvocationIndex / divisor == 0) barrier(); // <- barrier
}
