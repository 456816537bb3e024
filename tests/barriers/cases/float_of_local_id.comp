// expect: ok
// The quotient is below 1 for every local id.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    if (uint(float(lane) / 64.0) >= count) return;
    barrier();
}
