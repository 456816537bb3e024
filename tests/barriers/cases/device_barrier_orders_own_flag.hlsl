// expect: ok
// The group's own word in a buffer is settled by a device barrier.
RWStructuredBuffer<uint> keys : register(u0);
StructuredBuffer<uint> table : register(t1);

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint lid : SV_GroupIndex, uint group : SV_GroupID) {
    if (lid == 0) keys[group] = table[group];
    DeviceMemoryBarrierWithGroupSync();
    if (keys[group] == 0) return;
    GroupMemoryBarrierWithGroupSync();
}
