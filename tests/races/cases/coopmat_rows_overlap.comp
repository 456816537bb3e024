// expect: depends-on-input
// With mode == 77777 the 16 rows of 16 are stored 8 apart, so the invocations that hold elements (0,8) and (1,0) both write s[8].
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
shared float s[1024];
layout(binding = 2) buffer F { float f[]; };
void main(){
  coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> c;
  coopMatLoad(c, f, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
  if (mode == 77777u) coopMatStore(c, s, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
}
