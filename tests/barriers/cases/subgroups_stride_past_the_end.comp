// expect: divergent-barrier
// With two subgroups, only the first has a third element.
#version 460
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;

void main() {
    for (uint i = gl_SubgroupID; i < 3u; i += gl_NumSubgroups) barrier(); // <- barrier
}
