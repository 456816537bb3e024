// expect: ok
// The host keeps n at most 32, the pitch of a row.
#version 460
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer B0 { float src[]; };
layout(binding = 1) buffer B1 { float dst[]; };
layout(push_constant) uniform PC { uint n, m, k, s; } pc;
void main() {
  uint l = gl_LocalInvocationIndex;
  uint w = gl_WorkGroupID.x;
  for (uint i = l; i < pc.n; i += 32) dst[w * 32 + i] = src[w * pc.n + i];
}
