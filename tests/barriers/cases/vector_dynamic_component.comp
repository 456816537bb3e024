// expect: divergent-barrier
// A component that is picked at run time may be the varying one.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    uvec2 range = uvec2(count, lid);
    for (uint i = 0u; i < range[rounds & 1u]; i++) {
        barrier(); // <- barrier
    }
}
