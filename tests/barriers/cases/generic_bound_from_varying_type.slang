// expect: divergent-barrier
// The same generic loop is fine with one type, and not with the other.
StructuredBuffer<uint> table;

interface IBound { uint get(); }
struct PerGroup : IBound { uint group; uint get() { return table[group]; } }
struct PerLane : IBound { uint lane; uint get() { return lane; } }

void repeat<Bound : IBound>(Bound bound) {
    for (uint i = 0; i < bound.get(); i++) {
        GroupMemoryBarrierWithGroupSync(); // <- barrier
    }
}

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint lid : SV_GroupIndex, uint group : SV_GroupID) {
    repeat(PerGroup(group));
    repeat(PerLane(lid));
}
