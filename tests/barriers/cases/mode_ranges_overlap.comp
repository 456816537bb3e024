// expect: divergent-barrier
// Pass 5 has both the return and the barrier.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count, pass; };

void main() {
    uint x = gl_GlobalInvocationID.x;
    if (pass < 6u && x >= count) return;
    if (pass > 4u) barrier(); // <- barrier
}
