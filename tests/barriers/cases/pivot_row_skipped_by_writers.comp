// expect: ok
// Elimination writes only the elements after the pivot that all test.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
shared float tile[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    tile[lid] = data[gid];
    for (uint k = 0u; k < 64u; k++) {
        barrier();
        float pivot = tile[k];
        if (pivot == 0.0) break;
        if (lid > k) tile[lid] /= pivot;
    }
}
