// expect: ok
// The count varies only in the mode that has no barrier.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 2) readonly buffer Table { uint table[]; };
shared float tile[64];
layout(constant_id = 0) const bool COOPERATIVE = true;

void main() {
    uint gid = gl_GlobalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    uint end = table[group];
    if (!COOPERATIVE) end = table[gid];
    for (uint i = 0u; i < end; i++) {
        if (COOPERATIVE) barrier();
        data[gid] += tile[i];
    }
}
