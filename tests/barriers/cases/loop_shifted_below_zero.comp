// expect: divergent-barrier
// In the first group, the first invocation starts at 2^32 - 1 and makes no trip.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared float tile[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    uint end = (group + 1u) * count + lid;
    for (uint at = group * count + lid - 1u; at < end; at += 64u) {
        barrier(); // <- barrier
        tile[lid] = data[at];
    }
}
