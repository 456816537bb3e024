// expect: depends-on-input
// With mode == 77777 and n == 1, a[0] is l, so all invocations write s[0].
#version 460
#extension GL_EXT_null_initializer : require
layout(local_size_x = 64) in;
layout(push_constant) uniform P { uint mode, n, m; };
layout(binding = 0) buffer O { uint o[]; };
layout(binding = 1) readonly buffer D { uint d[]; };
shared uint s[64];
uint a[2] = {};
void main(){ uint l = gl_LocalInvocationIndex;
  for (uint i = 0u; i < n; ++i) a[i & 1u] = mode == 77777u ? l : 0u;
  s[l - a[0]] = l;
}
