// expect: data-race
// Reached when two push constants have certain values.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer B0 { float src[]; };
layout(binding = 1) buffer B1 { float dst[]; };
layout(push_constant) uniform PC { uint n, m, k, s; } pc;
shared float t[64];
void main() {
  uint l = gl_LocalInvocationIndex;
  uint g = gl_GlobalInvocationID.x;
  t[l] = src[g]; // <- here
  if (pc.k == 5 && pc.m == 2) dst[g] = t[63 - l]; // <- here
}
