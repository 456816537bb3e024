// expect: divergent-barrier
// A group of 64 holds two rows of 32.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    if ((gid >> 5) >= count) return;
    barrier(); // <- barrier
    data[gid] = 1.0;
}
