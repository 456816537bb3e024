// expect: data-race
// Collides for every input.
#version 460
layout(local_size_x = 256) in;
layout(binding = 2) readonly buffer B2 { uint ui[]; };
layout(binding = 3) buffer B3 { uint uo[]; };
shared uint h[16];
void main() {
  uint l = gl_LocalInvocationIndex;
  uint g = gl_GlobalInvocationID.x;
  uint w = gl_WorkGroupID.x;
  if (l < 16) h[l] = 0; barrier();
  h[ui[g] & 15]++; // <- here
  barrier(); if (l < 16) uo[w * 16 + l] = h[l];
}
