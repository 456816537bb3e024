// expect: depends-on-input
// With mode == 77777 invocation 2 or 3 may store s[255] for the matrix and skips the subgroup barrier before invocation 1 reads it.
#version 460
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
layout(local_size_x = 4) in;
layout(push_constant) uniform P { uint mode, n, m; };
layout(binding = 0) buffer O { uint o[]; };
layout(binding = 1) readonly buffer D { uint d[]; };
shared float s[256];
layout(binding = 2) buffer F { float f[]; };
void main(){ uint l = gl_LocalInvocationIndex;
  coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> c;
  coopMatLoad(c, f, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
  coopMatStore(c, s, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
  if (l < 2u && mode == 77777u) { subgroupBarrier(); if (l == 1u) o[0] = uint(s[255]); }
}
