// expect: data-race
// No barrier between filling and summing; k * k fits the array.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer B0 { float src[]; };
layout(binding = 1) buffer B1 { float dst[]; };
layout(push_constant) uniform PC { uint n, m, k, s; } pc;
shared float t[256];
void main() {
  uint l = gl_LocalInvocationIndex;
  uint g = gl_GlobalInvocationID.x;
  float acc = 0;
  for (uint i = l; i < pc.k * pc.k; i += 64) t[i] = src[i]; // <- here
  for (uint y = 0; y < pc.k; y++) for (uint x = 0; x < pc.k; x++) acc += t[y * pc.k + x]; // <- here
  dst[g] = acc;
}
