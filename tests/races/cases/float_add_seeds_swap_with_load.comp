// expect: harmless-race
// A race that is written on purpose: every order gives the same results.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer B0 { float src[]; };
layout(binding = 3) buffer B3 { uint uo[]; };
void main() {
  uint g = gl_GlobalInvocationID.x;
  uint o = uo[0], a; // <- here
  do { a = o; o = atomicCompSwap(uo[0], a, floatBitsToUint(uintBitsToFloat(a) + src[g])); } while (a != o); // <- here
}
