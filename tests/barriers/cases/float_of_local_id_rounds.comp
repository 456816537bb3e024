// expect: divergent-barrier
// The quotient is 1 for the last invocation.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    if (uint(float(lane) / 63.0) >= count) return;
    barrier(); // <- barrier
}
