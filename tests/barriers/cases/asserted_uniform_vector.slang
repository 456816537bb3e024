// expect: ok
// The shader vouches for both components of a vector.
import muster;
StructuredBuffer<uint> table;

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint gid : SV_DispatchThreadID) {
    uint2 range = muster::assumeUniform(uint2(table[gid], table[gid + 1]));
    for (uint i = range.x; i < range.y; i++) GroupMemoryBarrierWithGroupSync();
}
