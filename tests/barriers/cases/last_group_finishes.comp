// expect: ok
// One invocation learns from the counter whether this group is the last, and tells the others.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 1) buffer Keys { uint keys[]; };
shared float tile[64];
shared bool isLast;

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    data[gid] *= 2.0;
    memoryBarrierBuffer();
    barrier();
    if (lid == 0u) isLast = atomicAdd(keys[0], 1u) == gl_NumWorkGroups.x - 1u;
    barrier();
    if (!isLast) return;
    tile[lid] = data[lid * 64u];
    barrier();
    data[lid] = tile[63u - lid];
}
