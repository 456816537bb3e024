// expect: ok
// No pass is both below 2 and above 4.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count, pass; };

void main() {
    uint x = gl_GlobalInvocationID.x;
    if (pass < 2u && x >= count) return;
    if (pass > 4u) barrier();
}
