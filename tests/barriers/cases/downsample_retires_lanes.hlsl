// expect: divergent-barrier
// Each level of the mip chain retires three quarters of the threads.
RWStructuredBuffer<float> data : register(u0);
groupshared float tile[64];

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint lid : SV_GroupIndex, uint gid : SV_DispatchThreadID, uint group : SV_GroupID) {
    tile[lid] = data[gid];
    [unroll] for (uint size = 16; size > 0; size /= 4) {
        GroupMemoryBarrierWithGroupSync(); // <- barrier
        if (lid >= size) return;
        tile[lid] += tile[lid + size];
    }
    data[group] = tile[0];
}
