// expect: divergent-barrier
// The subgroup is as wide as a row, and there are two rows.
#version 460
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 32, local_size_y = 2) in;
layout(binding = 0) coherent buffer Flags { uint flags[]; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    if (gl_SubgroupSize == gl_WorkGroupSize.x && subgroupAny(flags[lane] != 0u)) return;
    barrier(); // <- barrier
}
