// The descriptor's index is uniform only inside the loop, so the copy is made there.
// flags: -O vulkan1.3
// has 1: OpLoopMerge
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x=64) in;
layout(binding=0) buffer B { uint d[]; };
layout(binding=1) uniform U { uvec4 a[8]; } ubos[4];
void main() {
  uint i = d[gl_LocalInvocationIndex];
  uvec4 a[8];
  for (;;) { uint u = subgroupBroadcastFirst(i); if (u == i) { a = ubos[u].a; break; } }
  d[gl_LocalInvocationIndex] = a[gl_LocalInvocationIndex & 7].x;
}
