// expect: divergent-barrier
// With <= the first invocation makes one more trip.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
shared float tile[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    for (uint i = lid; i <= 256u; i += 64u) {
        tile[lid] = data[i];
        barrier(); // <- barrier
    }
}
