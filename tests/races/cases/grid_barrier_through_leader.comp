// expect: ok
// A barrier for the whole dispatch: release, barrier, count, poll, acquire, barrier.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer B0 { float src[]; };
layout(binding = 1) buffer B1 { float dst[]; };
layout(binding=4) coherent buffer C { uint cnt; float part[]; };
void main() {
  uint l = gl_LocalInvocationIndex;
  uint g = gl_GlobalInvocationID.x;
  part[g] = src[g];
  memoryBarrierBuffer(); barrier();
  if (l == 0) { atomicAdd(cnt, 1u); while (atomicAdd(cnt, 0u) < gl_NumWorkGroups.x) {} }
  memoryBarrierBuffer(); barrier();
  dst[g] = part[(g + 64) % (gl_NumWorkGroups.x * 64)];
}
