// expect: divergent-barrier
// The barrier slipped into the branch that halves the active invocations.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
shared float tile[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    tile[lid] = data[gid];
    barrier();
    for (uint stride = 32u; stride > 0u; stride >>= 1) {
        if (lid < stride) {
            tile[lid] += tile[lid + stride];
            barrier(); // <- barrier
        }
    }
    if (lid == 0u) data[group] = tile[0];
}
