// expect: data-race
// No barrier at the end of the loop over channels.
#version 460
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer B0 { float src[]; };
layout(binding = 1) buffer B1 { float dst[]; };
layout(push_constant) uniform PC { uint n, m, k, s; } pc;
shared float tile[1024];
void main() {
  uint l = gl_LocalInvocationIndex;
  uvec3 L = gl_LocalInvocationID;
  uvec3 G = gl_GlobalInvocationID;
  uvec3 W = gl_WorkGroupID;
  uint tw = 16 + pc.k - 1; float acc = 0;
  for (uint c = 0; c < pc.s; c++) {
    for (uint i = l; i < tw * tw; i += 256) tile[i] = src[(c * pc.m + W.y * 16 + i / tw) * pc.n + W.x * 16 + i % tw]; // <- here
    barrier();
    for (uint y = 0; y < pc.k; y++) for (uint x = 0; x < pc.k; x++) acc += tile[(L.y + y) * tw + L.x + x]; // <- here
     }
  if (G.x < pc.n && G.y < pc.m) dst[G.y * pc.n + G.x] = acc;
}
