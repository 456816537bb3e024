// expect: ok
// A tuple holds a uniform count and a varying offset.
RWStructuredBuffer<float> data;
StructuredBuffer<uint> table;

Tuple<uint, uint> split(uint group, uint lane) { return makeTuple(table[group], group * 64 + lane); }

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint lid : SV_GroupIndex, uint group : SV_GroupID) {
    let parts = split(group, lid);
    for (uint i = 0; i < parts._0; i++) {
        data[parts._1] += 1.0;
        GroupMemoryBarrierWithGroupSync();
    }
}
