// expect: divergent-barrier
// A row may end in the middle of a workgroup.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count, pass; };

void main() {
    uint x = gl_GlobalInvocationID.x;
    if (x / (count * 32u) >= pass) return;
    barrier(); // <- barrier
}
