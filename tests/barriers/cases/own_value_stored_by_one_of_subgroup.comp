// expect: divergent-barrier
// One invocation stores for its subgroup, but each has a mask of its own.
#version 460
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint ballots[32];

void main() {
    uint mask = data[gl_GlobalInvocationID.x];
    if (gl_SubgroupSize < 32u) {
        mask <<= gl_SubgroupSize * gl_SubgroupID;
        if (subgroupElect()) ballots[gl_SubgroupID] = mask;
        barrier();
        for (uint i = 1u; i < gl_NumSubgroups; ++i) mask |= ballots[i ^ gl_SubgroupID];
        if (mask == 0u) return;
        barrier(); // <- barrier
    }
}
