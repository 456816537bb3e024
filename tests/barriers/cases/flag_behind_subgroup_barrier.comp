// expect: racy-exit
// A subgroup barrier doesn't wait for the writer's subgroup.
#version 460
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(binding = 2) readonly buffer Table { uint table[]; };
shared uint flag;

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    if (lid == 0u) flag = table[group];
    subgroupBarrier();
    if (flag == 0u) return;
    barrier(); // <- barrier
}
