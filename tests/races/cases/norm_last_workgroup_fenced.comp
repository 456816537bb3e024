// expect: ok
// Partials are released before the counter is raised, and the last workgroup acquires them.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) coherent buffer Partials { float partials[]; };
layout(binding = 2) coherent buffer State { uint finished; float norm; };
layout(push_constant) uniform P { uint count; } p;
shared float sums[64];
shared bool isLast;

float groupSum(uint lid, float v) {
    sums[lid] = v;
    barrier();
    for (uint s = 32u; s > 0u; s >>= 1) {
        if (lid < s) sums[lid] += sums[lid + s];
        barrier();
    }
    return sums[0];
}

void main() {
    uint lid = gl_LocalInvocationID.x, groups = gl_NumWorkGroups.x;
    float own = 0.0;
    for (uint i = gl_GlobalInvocationID.x; i < p.count; i += groups * 64u) own += x[i] * x[i];
    float total = groupSum(lid, own);
    if (lid == 0u) {
        partials[gl_WorkGroupID.x] = total;
        memoryBarrierBuffer();
        isLast = atomicAdd(finished, 1u) == groups - 1u;
    }
    memoryBarrierBuffer();
    barrier();
    if (isLast) {
        memoryBarrierBuffer();
        own = 0.0;
        for (uint g = lid; g < groups; g += 64u) own += partials[g];
        total = groupSum(lid, own);
        if (lid == 0u) norm = sqrt(total);
    }
}
