// expect: ok
// Start and end are both offset by the group's share of the buffer.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
shared float tile[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    uint base = group * 1024u;
    for (uint i = base + lid; i < base + 1024u; i += 64u) {
        tile[lid] = data[i];
        barrier();
    }
}
