// expect: divergent-barrier
// The last invocation of a subgroup has no next one to read.
#version 460
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; };

void main() {
    if (subgroupShuffle(count, gl_SubgroupInvocationID + 1u) == 0u) return;
    barrier(); // <- barrier
}
