// expect: divergent-derivative
// The quads are four consecutive invocations, and the bound cuts the eighth in two.
#version 460
#extension GL_NV_compute_shader_derivatives : require
layout(local_size_x = 64) in;
layout(derivative_group_linearNV) in;
layout(binding = 0) buffer Heights { float heights[]; };

void main() {
    float height = heights[gl_GlobalInvocationID.x];
    if (gl_LocalInvocationIndex < 30u) heights[gl_GlobalInvocationID.x] = dFdx(height); // <- here
}
