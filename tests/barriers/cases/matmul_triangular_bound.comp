// expect: divergent-barrier
// The number of tiles follows the invocation's own row, in a group that is taller than a tile.
#version 460
layout(local_size_x = 4, local_size_y = 16) in;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 1) buffer Keys { uint keys[]; };
shared float tile[64];

void main() {
    float sum = 0.0;
    for (uint k = 0u; k <= gl_GlobalInvocationID.y / 8u; k++) {
        tile[gl_LocalInvocationIndex] = data[k * 64u + gl_LocalInvocationIndex];
        barrier(); // <- barrier
        sum += tile[gl_LocalInvocationID.y];
        barrier(); // <- barrier
    }
    keys[gl_GlobalInvocationID.y] = uint(sum);
}
