// expect: divergent-barrier
// Those that enter the loop never leave it.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Flags { uint flags[]; };
layout(push_constant) uniform Params { uint count; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    uint i = lane;
    while (i < count) flags[i] += 1u;
    barrier(); // <- barrier
}
