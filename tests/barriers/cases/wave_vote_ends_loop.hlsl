// expect: divergent-barrier
// Each wave decides for itself when it is done.
RWStructuredBuffer<float> data : register(u0);
groupshared float tile[64];

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint lid : SV_GroupIndex, uint gid : SV_DispatchThreadID) {
    float value = data[gid];
    [loop] while (WaveActiveAnyTrue(value > 1.0)) {
        tile[lid] = value;
        GroupMemoryBarrierWithGroupSync(); // <- barrier
        value = 0.5 * tile[lid ^ 1];
    }
    data[gid] = value;
}
