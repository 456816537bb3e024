// expect: ok
// An Optional is a flag and a value, and only the value varies.
RWStructuredBuffer<uint> keys;
StructuredBuffer<uint> table;
groupshared uint slots[64];

Optional<uint> jobOf(uint group, uint lane) {
    if (table[group] == 0) return none;
    return table[group] + lane;
}

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint lid : SV_GroupIndex, uint group : SV_GroupID) {
    if (let job = jobOf(group, lid)) {
        slots[lid] = job;
        GroupMemoryBarrierWithGroupSync();
        keys[job] = slots[63 - lid];
    }
}
