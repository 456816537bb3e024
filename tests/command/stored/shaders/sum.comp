#version 450
#include "reduce.glsl"
layout(local_size_x = TILE) in;
layout(binding = 0) buffer Data { uint data[]; };
void main() {
    reduce(gl_GlobalInvocationID.x);
    if (data[gl_LocalInvocationIndex] == SCALE) return;
    barrier();
}
