// The sum of each workgroup's values, by halving.
kernel void reduction(global const float* values, global float* totals) {
    local float sums[256];
    uint lane = get_local_id(0);
    sums[lane] = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint stride = 128; stride > 0; stride >>= 1) {
        if (lane < stride) sums[lane] += sums[lane + stride];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lane == 0) totals[get_group_id(0)] = sums[0];
}
