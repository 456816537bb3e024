// expect: depends-on-input
// With n = 1000 and m = 600 invocation 0 writes s in turn 500 and leaves in turn 600, so the subgroup barrier of turn 700 doesn't order invocation 1's read.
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
  for (uint i = 0u; i < n; ++i) {
    if (l == 0u && i == m) break;
    if (l == 0u && i == 500u && i + 1u != m) s = 1u;
    if (i != m && i == 700u) { subgroupBarrier(); if (l == 1u) o[0] = s; subgroupBarrier(); }
    for (uint j = 0u; j < mode; ++j) subgroupMemoryBarrierShared();
  }
}
