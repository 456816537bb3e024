// expect: ok
// All invocations dispatch, after the visible meshlets are counted.
StructuredBuffer<uint> table;
groupshared uint flag;

struct Payload { uint chosen[64]; }
groupshared Payload payload;

[shader("amplification")]
[numthreads(64, 1, 1)]
void main(uint lane : SV_GroupIndex, uint id : SV_DispatchThreadID) {
    if (lane == 0) flag = 0;
    GroupMemoryBarrierWithGroupSync();
    if (table[id] != 0) {
        uint slot;
        InterlockedAdd(flag, 1, slot);
        payload.chosen[slot] = id;
    }
    GroupMemoryBarrierWithGroupSync();
    DispatchMesh(flag, 1, 1, payload);
}
