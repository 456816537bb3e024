// The vote before the return stays in its branch, and a merge block rejoins the invocations before the next.
// flags: -O vulkan1.1
// has 0: OpFunctionCall
// has 2: OpGroupNonUniformIAdd
// has 1: OpSelectionMerge
#version 460
#extension GL_EXT_maximal_reconvergence : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(binding = 0) buffer Data { int data[]; };
int f(int x) { if (x > 0) return subgroupAdd(x); data[1] = x; return 0; }
void main() [[maximally_reconverges]] { data[0] = subgroupAdd(f(data[gl_LocalInvocationIndex])); }
