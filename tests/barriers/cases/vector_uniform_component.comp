// expect: ok
// Only the second component of the vector varies, through a swizzle and arithmetic.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    uvec3 range = uvec3(count, lid, group).zyx * 2u + 1u;
    for (uint i = range.x; i < range.z; i++) {
        data[range.y] += 1.0;
        barrier();
    }
}
