// The running sums of each workgroup's values, by Hillis and Steele's method.
kernel void scan(global const float* values, global float* totals) {
    local float sums[256];
    uint lane = get_local_id(0);
    sums[lane] = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint stride = 1; stride < 256; stride <<= 1) {
        float earlier = lane >= stride ? sums[lane - stride] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[lane] += earlier;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    totals[get_global_id(0)] = sums[lane];
}
