// expect: harmless-race
// A race that is written on purpose: every order gives the same results.
#version 460
layout(local_size_x = 64) in;
layout(binding = 2) readonly buffer B2 { uint ui[]; };
layout(binding = 3) buffer B3 { uint uo[]; };
shared uint k[64];
void main() {
  uint l = gl_LocalInvocationIndex;
  uint g = gl_GlobalInvocationID.x;
  k[l] = ui[g] & 0xffffu; barrier();
  uint x = k[l ^ 1] & 0xffffu; // <- here
  k[l] |= 0x10000u; // <- here
  barrier(); uo[g] = x + k[63 - l];
}
