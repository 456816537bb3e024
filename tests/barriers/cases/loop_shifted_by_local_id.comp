// expect: ok
// The start and the end are shifted alike, so all make the same number of trips, unless the end overflows.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared float tile[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    uint end = (group + 1u) * rounds * count + lid;
    for (uint at = group * rounds * count + lid; at < end; at += count) {
        barrier();
        tile[lid] = data[at];
    }
}
