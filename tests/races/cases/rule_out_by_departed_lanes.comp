// expect: depends-on-input
// With n = 1000 invocations 3 to 7 have left by turn 570, so no index is out of bounds, and in turn 700 invocations 0, 1 and 2 all write t.
#version 460
layout(local_size_x = 8) in;
layout(push_constant) uniform P { uint mode, n, m; };
layout(binding = 0) buffer O { uint o[]; };
layout(binding = 1) readonly buffer D { uint d[]; };
shared uint s[3]; shared uint t;
void main(){ uint l = gl_LocalInvocationIndex;
  for (uint i = 0u; i < n; ++i) {
    if (l >= 3u && i == 500u + 10u * l) break;
    if (i == 700u) { s[l] = i; t = l; }
    memoryBarrierShared();
  }
}
