// expect: ok
// With the size stated, 256 is a multiple of it.
// flags: --assume-spec 0=64
#version 460
layout(local_size_x_id = 0) in;
layout(binding = 0) buffer Data { float data[]; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    for (uint i = lid; i < 256u; i += gl_WorkGroupSize.x) {
        data[i] += 1.0;
        barrier();
    }
}
