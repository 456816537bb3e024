// expect: depends-on-input
// With mode == 77777 and n == 1 every invocation sets a[1], and so all write s.
#version 460
#extension GL_EXT_null_initializer : require
layout(local_size_x = 64) in;
layout(push_constant) uniform P { uint mode, n, m; };
layout(binding = 0) buffer O { uint o[]; };
layout(binding = 1) readonly buffer D { uint d[]; };
shared uint s;
void main(){ uint l = gl_LocalInvocationIndex;
  uint a[4] = {};
  if (mode == 77777u) a[n & 3u] = 1u;
  if (a[1] != 0u) s = l;
}
