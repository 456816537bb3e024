#version 450
#include "edge.glsl"
layout(local_size_x = GROUP_SIZE) in;
layout(binding = 0) buffer Values { float values[]; };
shared float partial[GROUP_SIZE];

// Replaces the first value by the sum of the positive ones.
void main() {
    uint lane = gl_LocalInvocationIndex;
    partial[lane] = values[lane] * edge(values[lane]);
    for (uint stride = GROUP_SIZE / 2; stride > 0; stride /= 2) {
        barrier();
        if (lane < stride) partial[lane] += partial[lane + stride];
    }
    if (lane == 0) values[0] = partial[0];
}
