// expect: ok
// There is one subgroup, whatever size the host gives the workgroup.
#version 460
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x_id = 0) in;
layout(binding = 0) coherent buffer Flags { uint flags[]; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    if (gl_NumSubgroups == 1u) {
        if (subgroupAny(flags[lane] != 0u)) return;
    }
    barrier();
}
