#version 450
// The running sums of each workgroup's values, by Hillis and Steele's method.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Values { float values[]; };
layout(binding = 1) writeonly buffer Totals { float totals[]; };
shared float sums[256];

void main() {
    uint lane = gl_LocalInvocationID.x;
    sums[lane] = values[gl_GlobalInvocationID.x];
    barrier();
    for (uint stride = 1; stride < 256; stride <<= 1) {
        float earlier = lane >= stride ? sums[lane - stride] : 0;
        barrier();
        sums[lane] += earlier;
        barrier();
    }
    totals[gl_GlobalInvocationID.x] = sums[lane];
}
