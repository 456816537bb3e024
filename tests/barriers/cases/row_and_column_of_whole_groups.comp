// expect: ok
// A row is a whole number of workgroups, and so is half of 256.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count, pass; };

void main() {
    uint x = gl_GlobalInvocationID.x;
    if (x / (count * 64u) >= pass) return;
    if (x % 256u < 128u) barrier();
}
