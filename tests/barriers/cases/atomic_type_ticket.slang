// expect: ok
// Atomic<T> in shared memory is stored and loaded on different sides of a barrier.
StructuredBuffer<uint> table;
groupshared Atomic<uint> longest;

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint lid : SV_GroupIndex, uint gid : SV_DispatchThreadID) {
    if (lid == 0) longest.store(0);
    GroupMemoryBarrierWithGroupSync();
    longest.max(table[gid]);
    GroupMemoryBarrierWithGroupSync();
    for (uint i = 0; i < longest.load(); i++) GroupMemoryBarrierWithGroupSync();
}
