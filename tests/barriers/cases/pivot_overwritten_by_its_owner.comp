// expect: racy-exit
// The pivot's own invocation divides it while others test it.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
shared float tile[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    tile[lid] = data[gid];
    for (uint k = 0u; k < 64u; k++) {
        barrier(); // <- barrier
        float pivot = tile[k];
        if (pivot == 0.0) break;
        if (lid >= k) tile[lid] /= pivot;
    }
}
