// Each round of the sum reads what the round before wrote, and no barrier stands between them.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { float values[]; };
layout(binding = 1) writeonly buffer Output { float totals[]; };
shared float sums[64];

void main() {
    uint lane = gl_LocalInvocationID.x;
    sums[lane] = values[gl_GlobalInvocationID.x];
    barrier();
    for (uint stride = 32; stride > 0; stride /= 2) {
        if (lane < stride) {
            float other = sums[lane + stride];
            sums[lane] += other;
        }
    }
    if (lane == 0) totals[gl_WorkGroupID.x] = sums[0];
}
