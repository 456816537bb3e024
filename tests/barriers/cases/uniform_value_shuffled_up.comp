// expect: divergent-barrier
// The first lane has no lane below it, and gets an undefined value.
#version 460
#extension GL_KHR_shader_subgroup_shuffle_relative : require
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint n, k; };

void main() {
    if (subgroupShuffleUp(n, 1) == n) barrier(); // <- barrier
}
