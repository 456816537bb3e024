// expect: ok
// A labelled break leaves two inner loops, but not the one with the barrier.
RWStructuredBuffer<float> data;
RWStructuredBuffer<uint> keys;
cbuffer Params { uint count; uint rounds; };
groupshared uint slots[64];

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint gid : SV_DispatchThreadID) {
    for (uint i = 0; i < rounds; i++) {
        GroupMemoryBarrierWithGroupSync();
    search:
        for (uint y = 0; y < 8; y++)
            for (uint x = 0; x < 8; x++) {
                if (slots[y * 8 + x] == keys[gid]) break search;
                data[gid] += 1.0;
            }
    }
}
