// expect: ok
// The count is rounded up to a multiple of the group's size.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared float tile[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint padded = (count + 63u) & ~63u;
    for (uint i = lid; i < padded; i += gl_WorkGroupSize.x) {
        tile[lid] = i < count ? data[i] : 0.0;
        barrier();
        if (i < count) data[i] = tile[lid ^ 1u];
        barrier();
    }
}
