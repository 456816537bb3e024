// expect: ok
// No local index reaches the group's size.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
shared float tile[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    if (gl_LocalInvocationIndex >= 64u) return;
    tile[lid] = data[gid];
    barrier();
    data[gid] = tile[0];
}
