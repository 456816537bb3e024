// expect: harmless-race
// A race that is written on purpose: every order gives the same results.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer B0 { float src[]; };
layout(binding = 3) buffer B3 { uint uo[]; };
shared uint f;
void main() {
  uint l = gl_LocalInvocationIndex;
  uint g = gl_GlobalInvocationID.x;
  if (l == 0) f = 0; barrier();
  if (src[g] > 0) f |= 1u; // <- here
  barrier(); uo[g] = f;
}
