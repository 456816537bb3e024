// expect: ok
// The same loop, counted in signed integers.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
shared float tile[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    for (int i = int(lid); i < 1024; i += 64) {
        tile[lid] = data[i];
        barrier();
    }
}
