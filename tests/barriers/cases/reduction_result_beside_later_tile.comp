// expect: ok
// The result stays in element 0, and only the other invocations go on to write their elements.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
shared float tile[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    tile[lid] = data[gid];
    for (uint stride = 32u; stride > 0u; stride >>= 1) {
        barrier();
        if (lid < stride) tile[lid] += tile[lid + stride];
    }
    barrier();
    if (tile[0] == 0.0) return;
    if (lid != 0u) tile[lid] = data[gid] / tile[0];
    barrier();
}
