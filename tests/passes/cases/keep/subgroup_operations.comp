// Other invocations take part in each of the two sums.
// flags: -O vulkan1.1
// has 2: OpGroupNonUniformIAdd
// has 1: OpSelectionMerge
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(binding = 0) buffer Data { int data[]; };
void main() { int x = data[gl_LocalInvocationIndex]; int all = subgroupAdd(x); if (x > 0) all -= subgroupAdd(x); data[0] = all; }
