// expect: depends-on-input
// For any input, invocation 0's callback reads table[31], which invocation 31 writes with no barrier between.
#version 460
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_NV_cooperative_matrix2 : require
layout(local_size_x = 32) in;
layout(push_constant) uniform P { uint mode, n, m; };
layout(binding = 0) buffer O { uint o[]; };
layout(binding = 1) readonly buffer D { uint d[]; };
shared float table[32];
layout(binding = 2) buffer F { float f[]; };
float scale(const in uint row, const in uint col, const in float x) { return x * table[31u - col]; }
void main(){ uint l = gl_LocalInvocationIndex;
  table[l] = float(d[l]);
  coopmat<float, gl_ScopeWorkgroup, 32, 32, gl_MatrixUseAccumulator> c;
  coopMatLoad(c, f, 0, 32, gl_CooperativeMatrixLayoutRowMajor);
  coopMatPerElementNV(c, c, scale);
  coopMatStore(c, f, 0, 32, gl_CooperativeMatrixLayoutRowMajor);
}
