// expect: divergent-barrier
// A labelled break leaves both loops.
RWStructuredBuffer<uint> keys;
cbuffer Params { uint count; uint rounds; };
groupshared uint slots[64];

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint gid : SV_DispatchThreadID) {
outer:
    for (uint i = 0; i < rounds; i++) {
        GroupMemoryBarrierWithGroupSync(); // <- barrier
        for (uint k = 0; k < 64; k++)
            if (slots[k] == keys[gid]) break outer;
    }
}
