// expect: ok
// A vote on what all share gives all the same answer.
#version 460
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 64) in;
layout(binding = 2) readonly buffer Table { uint table[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint group = gl_WorkGroupID.x;
    if (subgroupAny(table[group] == 0u)) return;
    for (uint i = 0u; i < subgroupBroadcastFirst(rounds); i++) barrier();
}
