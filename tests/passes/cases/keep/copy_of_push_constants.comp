// Vulkan forbids a varying index into push constants, so the copy stays.
// flags: -O vulkan1.2
// has 1: OpVariable %_ptr_Function
#version 450
layout(local_size_x = 8) in;
layout(push_constant) uniform Push { float weights[8]; };
layout(binding = 0) buffer Data { float data[]; };
void main() {
    float copy[8] = weights;
    data[gl_LocalInvocationIndex] = copy[gl_LocalInvocationIndex];
}
