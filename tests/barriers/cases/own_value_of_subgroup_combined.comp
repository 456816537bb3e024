// expect: ok
// Each subgroup stores its ballot, and ors in those of the others.
#version 460
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint ballots[32];

void main() {
    uint mask = subgroupBallot(data[gl_GlobalInvocationID.x] != 0u).x;
    if (gl_SubgroupSize < 32u) {
        mask <<= gl_SubgroupSize * gl_SubgroupID;
        if (subgroupElect()) ballots[gl_SubgroupID] = mask;
        barrier();
        for (uint i = 1u; i < gl_NumSubgroups; ++i) mask |= ballots[i ^ gl_SubgroupID];
    }
    if (mask == 0u) return;
    barrier();
}
