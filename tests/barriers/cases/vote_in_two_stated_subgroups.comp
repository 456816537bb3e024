// expect: divergent-barrier
// The stated size leaves two subgroups, which may vote differently.
// flags: --assume-subgroup-size 32
#version 460
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    if (subgroupAll(data[gid] == 0.0)) return;
    barrier(); // <- barrier
}
