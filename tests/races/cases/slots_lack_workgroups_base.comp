// expect: data-race
// Every workgroup starts its slots at 0.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer B0 { float src[]; };
layout(binding = 3) buffer B3 { uint uo[]; };
shared uint n, base; layout(binding=4) buffer C { uint total; };
void main() {
  uint l = gl_LocalInvocationIndex;
  uint g = gl_GlobalInvocationID.x;
  if (l == 0) n = 0; barrier(); bool k = src[g] > 0.5; uint o = 0;
  if (k) o = atomicAdd(n, 1u); barrier(); if (l == 0) base = atomicAdd(total, n); barrier();
  if (k) uo[o] = g; // <- here
}
