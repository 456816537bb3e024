// expect: ok
// The number and size of the subgroups are the same for the whole group.
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
shared float tile[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    float sum = subgroupAdd(data[gid]);
    for (uint left = gl_NumSubgroups; left > 1u; left = (left + gl_SubgroupSize - 1u) / gl_SubgroupSize) {
        if (subgroupElect()) tile[gl_SubgroupID] = sum;
        barrier();
        sum = subgroupAdd(lid < left ? tile[lid] : 0.0);
        barrier();
    }
    data[gid] = sum;
}
