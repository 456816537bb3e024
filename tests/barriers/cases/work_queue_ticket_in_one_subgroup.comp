// expect: ok
// The user states that the workgroup is one subgroup.
// flags: --assume-subgroup-size 64
#version 460
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 1) buffer Keys { uint keys[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared float tile[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    for (;;) {
        uint job = 0u;
        if (subgroupElect()) job = atomicAdd(keys[0], 1u);
        job = subgroupBroadcastFirst(job);
        if (job >= count) return;
        tile[lid] = data[job * 64u + lid];
        barrier();
    }
}
