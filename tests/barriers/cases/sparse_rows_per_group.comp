// expect: ok
// The row's bounds come from a buffer that is only read.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 1) buffer Keys { uint keys[]; };
layout(binding = 2) readonly buffer Table { uint table[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared float tile[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    for (uint row = group; row < count; row += gl_NumWorkGroups.x) {
        for (uint at = table[row]; at < table[row + 1u]; at += 64u) {
            tile[lid] = at + lid < table[row + 1u] ? data[at + lid] : 0.0;
            barrier();
            keys[row] += uint(tile[lid ^ 1u]);
            barrier();
        }
    }
}
