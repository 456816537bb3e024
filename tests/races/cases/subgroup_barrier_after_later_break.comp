// expect: depends-on-input
// With n = 1000 and m = 600 invocation 0 writes s in turn 500 and breaks in turn 600, so it skips the subgroup barrier before invocation 1 reads s.
#version 460
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 4) in;
layout(push_constant) uniform P { uint mode, n, m; };
layout(binding = 0) buffer O { uint o[]; };
layout(binding = 1) readonly buffer D { uint d[]; };
shared uint s;
void main(){ uint l = gl_LocalInvocationIndex;
  bool found = false;
  for (uint i = 0u; i < n; ++i) {
    if (l == 0u && i == m) { found = true; break; }
    if (l == 0u && i == 500u) s = 1u;
  }
  if (!found) { subgroupBarrier(); if (l == 1u) o[0] = s; }
}
