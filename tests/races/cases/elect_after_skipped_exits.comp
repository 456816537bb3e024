// expect: depends-on-input
// With mode == 77777 invocations 0, 1 and 2 leave in turns 2000, 2010 and 2020; then invocation 3 is elected and writes s, which invocation 0 wrote before the loop.
#version 460
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 8) in;
layout(push_constant) uniform P { uint mode, n, m; };
layout(binding = 0) buffer O { uint o[]; };
layout(binding = 1) readonly buffer D { uint d[]; };
shared uint s;
void main(){ uint l = gl_LocalInvocationIndex;
  if (l == 0u) s = 1u;
  for (uint i = 0u; i != 2000u + 10u * l; ++i) {
    if (subgroupElect() && l == 3u && mode == 77777u) s = 2u;
  }
}
