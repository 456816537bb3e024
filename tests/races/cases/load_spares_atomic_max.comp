// expect: harmless-race
// A race that is written on purpose: every order gives the same results.
#version 460
layout(local_size_x = 64) in;
layout(binding = 2) readonly buffer B2 { uint ui[]; };
layout(binding = 3) buffer B3 { uint uo[]; };
shared uint m;
void main() {
  uint l = gl_LocalInvocationIndex;
  uint g = gl_GlobalInvocationID.x;
  if (l == 0) m = 0; barrier();
  if (ui[g] > m) // <- here
    atomicMax(m, ui[g]); // <- here
  barrier(); uo[g] = m;
}
