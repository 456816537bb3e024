// expect: ok
// Every element is written but the one that all test.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared float tile[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    tile[lid] = data[gid];
    for (uint k = 0u; k < rounds; k++) {
        barrier();
        if (tile[k] == 0.0) return;
        if (lid != k) tile[lid] -= tile[k];
    }
}
