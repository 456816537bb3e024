// expect: uninitialized-local
// The array stays in memory, and what is stored to it after the loop comes too late.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };

void main() {
    uint first = 16u * gl_GlobalInvocationID.x;
    float sums[4];
    for (uint i = 0u; i < 16u; ++i) sums[i % 4u] += data[first + i]; // <- here
    for (uint i = 0u; i < 4u; ++i) {
        if (sums[i] < 0.0) sums[i] = 0.0;
        data[first + i] = sums[i];
    }
}
