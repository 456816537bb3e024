// expect: depends-on-input
// With mode == 77777 and n % 4 == 0, a and b differ, so all invocations write s[0].
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(push_constant) uniform P { uint mode, n, m; };
layout(binding = 0) buffer O { uint o[]; };
layout(binding = 1) readonly buffer D { uint d[]; };
shared uint s[64];
void main(){ uint l = gl_LocalInvocationIndex;
  uint x = 0u - (n & 3u);
  uint64_t a = uint64_t(x + 3u);
  uint64_t b = uint64_t(x);
  if (mode == 77777u && a != b) s[0] = l;
}
