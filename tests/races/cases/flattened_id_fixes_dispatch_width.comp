// expect: ok
// The pitch of 128 says that the host dispatches one workgroup along x, so no two store the same sum.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Src { float src[]; };
layout(binding = 1) writeonly buffer Dst { float sums[]; };

void main() {
    uint id = gl_GlobalInvocationID.y * 128u + gl_GlobalInvocationID.x;
    float sum = 0.0;
    for (uint i = id; i < id + 128u; i += 64u) sum += src[i] *= 2.0;
    if (gl_LocalInvocationIndex == 0u) sums[id / 128u] = sum;
}
