#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint rows = 2;
layout(binding = 0) buffer Out { uint total; };
shared uint tile[gl_WorkGroupSize.x], padded[rows * 2];

void main() {
    uint lane = gl_LocalInvocationID.x; // open: specialization-input
    tile[lane] = gl_GlobalInvocationID.x / gl_WorkGroupSize.x; // proved: index-in-range non-zero-divisor open: specialization-input
    barrier();
    atomicAdd(total, tile[0] / rows); // open: non-zero-divisor persistent-state
    atomicAdd(total, padded[lane]); // open: specialization-input index-in-range persistent-state
}
