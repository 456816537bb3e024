// expect: ok
// Depth bounds and the light count are gathered by atomics, and read after a barrier.
RWStructuredBuffer<float> data : register(u0);
StructuredBuffer<uint> table : register(t1);
cbuffer Params { uint count; uint rounds; };
groupshared float tile[64];
groupshared uint slots[64];
groupshared uint flag;
Texture2D<float> depth : register(t5);
groupshared uint nearest;

[shader("compute")]
[numthreads(8, 8, 1)]
void main(uint2 pixel : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    if (lane == 0) { nearest = 0xFFFFFFFF; flag = 0; }
    GroupMemoryBarrierWithGroupSync();
    InterlockedMin(nearest, asuint(depth[pixel]));
    GroupMemoryBarrierWithGroupSync();
    if (asfloat(nearest) >= 1.0) return;
    for (uint i = lane; i < count; i += 64) {
        if (table[i] < nearest) continue;
        uint slot;
        InterlockedAdd(flag, 1, slot);
        slots[slot] = i;
    }
    GroupMemoryBarrierWithGroupSync();
    for (uint first = 0; first < flag; first += 16) {
        tile[lane] = data[slots[first + lane % 16]];
        GroupMemoryBarrierWithGroupSync();
    }
}
