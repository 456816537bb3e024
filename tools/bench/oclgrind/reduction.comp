#version 450
// The sum of each workgroup's values, by halving.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Values { float values[]; };
layout(binding = 1) writeonly buffer Totals { float totals[]; };
shared float sums[256];

void main() {
    uint lane = gl_LocalInvocationID.x;
    sums[lane] = values[gl_GlobalInvocationID.x];
    barrier();
    for (uint stride = 128; stride > 0; stride >>= 1) {
        if (lane < stride) sums[lane] += sums[lane + stride];
        barrier();
    }
    if (lane == 0) totals[gl_WorkGroupID.x] = sums[0];
}
