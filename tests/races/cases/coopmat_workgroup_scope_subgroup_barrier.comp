// expect: depends-on-input
// With mode == 77777 invocation 0 writes s[0] and any invocation of another subgroup may load it for the workgroup's matrix, with only a subgroup barrier between.
#version 460
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_NV_cooperative_matrix2 : require
layout(local_size_x = 128) in;
layout(push_constant) uniform P { uint mode, n, m; };
layout(binding = 0) buffer O { uint o[]; };
layout(binding = 1) readonly buffer D { uint d[]; };
shared float s[1024];
layout(binding = 2) buffer F { float f[]; };
void main(){ uint l = gl_LocalInvocationIndex;
  for (uint i = l; i < 1024u; i += 128u) s[i] = 0.0;
  barrier();
  if (l == 0u && mode == 77777u) s[0] = 1.0;
  subgroupBarrier();
  coopmat<float, gl_ScopeWorkgroup, 32, 32, gl_MatrixUseAccumulator> c;
  coopMatLoad(c, s, 0, 32, gl_CooperativeMatrixLayoutRowMajor);
  coopMatStore(c, f, 0, 32, gl_CooperativeMatrixLayoutRowMajor);
}
