// expect: divergent-barrier
// The table is constant, but each invocation looks up its own entry.
#version 460
layout(local_size_x = 64) in;
const uint steps[4] = uint[](1u, 2u, 4u, 8u);

void main() {
    uint lid = gl_LocalInvocationID.x;
    for (uint i = 0u; i < steps[lid & 3u]; i++) {
        barrier(); // <- barrier
    }
}
