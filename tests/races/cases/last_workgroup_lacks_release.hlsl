// expect: data-race
// No release; the number of groups is a push constant.
[[vk::binding(0)]] StructuredBuffer<float> src;
[[vk::binding(1)]] RWStructuredBuffer<float> dst;
struct PC { uint n, m, k, s; }; [[vk::push_constant]] ConstantBuffer<PC> pc;
[[vk::binding(4)]] globallycoherent RWStructuredBuffer<uint> c; [[vk::binding(5)]] globallycoherent RWStructuredBuffer<float> p; groupshared uint t;
[shader("compute")] [numthreads(64, 1, 1)]
void main(uint l : SV_GroupIndex, uint3 G : SV_DispatchThreadID) {
  p[G.x] = src[G.x]; // <- here
  if (l == 0) InterlockedAdd(c[0], 1, t);
  GroupMemoryBarrierWithGroupSync();
  if (t != pc.n - 1) return;
  float s = 0; for (uint i = 0; i < pc.n; i++) s += p[i * 64 + l]; dst[l] = s; // <- here
}
