// expect: divergent-barrier
// The last trip is made by part of a group.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared float tile[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    for (uint i = gid; i < count; i += gl_NumWorkGroups.x * 64u) {
        tile[lid] = data[i];
        barrier(); // <- barrier
        data[i] = tile[lid ^ 1u];
    }
}
