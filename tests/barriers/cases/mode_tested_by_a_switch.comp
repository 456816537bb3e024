// expect: ok
// Only pass 2 has a barrier, and nobody returns in it.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count, pass; };
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint x = gl_GlobalInvocationID.x;
    if (pass != 2u && x >= count) return;
    switch (pass) {
    case 2u: barrier(); break;
    default: data[x] = 1u;
    }
}
