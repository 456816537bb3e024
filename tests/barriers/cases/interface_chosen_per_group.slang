// expect: ok
// Dynamic dispatch is a branch, here on a value that the group shares.
RWStructuredBuffer<float> data;
StructuredBuffer<uint> table;
groupshared float tile[64];

interface IFilter { float run(uint lane); }
struct Copy : IFilter { float run(uint lane) { return tile[lane]; } }
struct Mirror : IFilter {
    float run(uint lane) {
        GroupMemoryBarrierWithGroupSync();
        return tile[63 - lane];
    }
}

IFilter choose(uint kind) {
    if (kind == 0) return Copy();
    return Mirror();
}

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint lid : SV_GroupIndex, uint gid : SV_DispatchThreadID, uint group : SV_GroupID) {
    tile[lid] = data[gid];
    data[gid] = choose(table[group]).run(lid);
}
