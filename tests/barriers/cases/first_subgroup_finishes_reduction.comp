// expect: divergent-barrier
// Only the first subgroup comes to the second barrier.
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
shared float tile[64];

void main() {
    uint gid = gl_GlobalInvocationID.x;
    tile[gl_SubgroupID] = subgroupAdd(data[gid]);
    barrier();
    if (gl_SubgroupID == 0u) {
        tile[0] = subgroupAdd(tile[gl_SubgroupInvocationID]);
        barrier(); // <- barrier
    }
    data[gid] /= tile[0];
}
