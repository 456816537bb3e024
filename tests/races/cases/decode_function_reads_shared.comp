// expect: depends-on-input
// For any input the decode function of one invocation reads an element of table that another writes, with no barrier between.
#version 460
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_NV_cooperative_matrix2 : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 32) in;
layout(push_constant) uniform P { uint mode, n, m; };
layout(binding = 0) buffer O { uint o[]; };
layout(binding = 1) readonly buffer D { uint d[]; };
shared float table[32];
layout(binding = 2) buffer F { float f[]; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Block { uint q; };
float decode(const in Block b, const in uint block[2], const in uint at[2]) { return table[b.q & 31u]; }
void main(){ uint l = gl_LocalInvocationIndex;
  table[l] = float(l);
  tensorLayoutNV<2> t = createTensorLayoutNV(2);
  t = setTensorLayoutDimensionNV(t, 32, 32);
  coopmat<float, gl_ScopeWorkgroup, 32, 32, gl_MatrixUseA> c;
  coopMatLoadTensorNV(c, d, 0, t, decode);
  coopMatStore(c, f, 0, 32, gl_CooperativeMatrixLayoutRowMajor);
}
