// expect: data-race
// Every subgroup starts its ranks at 0.
#version 460
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer B0 { float src[]; };
layout(binding = 3) buffer B3 { uint uo[]; };
shared uint list[128];
void main() {
  uint l = gl_LocalInvocationIndex;
  uint g = gl_GlobalInvocationID.x;
  bool k = src[g] > 0.5; uvec4 b = subgroupBallot(k);
  if (k) list[subgroupBallotExclusiveBitCount(b)] = g; // <- here
  barrier(); if (l < subgroupBallotBitCount(b)) uo[g] = list[l];
}
