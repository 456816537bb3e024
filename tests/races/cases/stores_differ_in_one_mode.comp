// expect: data-race
// The stores differ in mode 77.
#version 460
layout(local_size_x = 64) in;
layout(binding = 3) buffer B3 { uint uo[]; };
layout(push_constant) uniform PC { uint n, m, k, s; } pc;
shared uint f;
void main() {
  uint l = gl_LocalInvocationIndex;
  uint g = gl_GlobalInvocationID.x;
  f = pc.n == 77 ? l : 0u; // <- here
  barrier(); uo[g] = f;
}
