// expect: depends-on-input
// The table ascends, so one interval holds r.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer B0 { float src[]; };
layout(binding = 3) buffer B3 { uint uo[]; };
layout(push_constant) uniform PC { uint n, m, k, s; } pc;
shared uint pick;
void main() {
  uint l = gl_LocalInvocationIndex;
  uint g = gl_GlobalInvocationID.x;
  float r = src[pc.k];
  if (src[l] <= r && r < src[l + 1]) pick = l;
  barrier(); uo[g] = pick;
}
