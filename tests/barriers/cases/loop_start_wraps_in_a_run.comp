// expect: divergent-barrier
// The proof assumes that the counter doesn't wrap, and a witness shows that it does.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint radius; uint last; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    for (uint i = ~radius + lane; i < last + lane; ++i)
        barrier(); // <- barrier
}
