// expect: out-of-bounds
// 16 rows at a stride of 20 need 316 elements.
#version 460
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer B0 { float src[]; };
layout(binding = 1) buffer B1 { float dst[]; };
shared float C[256];
void main() {
  uint g = gl_GlobalInvocationID.x;
  coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> c; coopMatLoad(c, src, 0, 16, 0);
  if (gl_SubgroupID == 0) coopMatStore(c, C, 0, 20, 0); // <- here
  barrier(); dst[g] = C[0];
}
