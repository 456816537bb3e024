// expect: data-race
// No barrier; collides for every n above 1.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer B0 { float src[]; };
layout(binding = 1) buffer B1 { float dst[]; };
layout(push_constant) uniform PC { uint n, m, k, s; } pc;
shared float t[256];
void main() {
  uint l = gl_LocalInvocationIndex;
  uint w = gl_WorkGroupID.x;
  for (uint i = l; i < pc.n; i += 64) t[i] = src[w * pc.n + i]; // <- here
  for (uint i = l; i < pc.n; i += 64) dst[w * pc.n + i] = t[pc.n - 1 - i]; // <- here
}
