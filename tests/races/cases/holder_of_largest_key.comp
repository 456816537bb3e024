// expect: depends-on-input
// With distinct keys, k >= max is equality with a shared value.
#version 460
layout(local_size_x = 64) in;
layout(binding = 2) readonly buffer B2 { uint ui[]; };
layout(binding = 3) buffer B3 { uint uo[]; };
shared uint m, who;
void main() {
  uint l = gl_LocalInvocationIndex;
  uint g = gl_GlobalInvocationID.x;
  if (l == 0) m = 0; barrier(); uint k = ui[g]; atomicMax(m, k); barrier(); if (k >= m) who = l; barrier(); uo[g] = who;
}
