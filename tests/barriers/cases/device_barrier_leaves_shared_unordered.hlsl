// expect: racy-exit
// DeviceMemoryBarrierWithGroupSync orders buffers and images, but not groupshared memory.
StructuredBuffer<uint> table : register(t0);
groupshared uint flag;

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint lid : SV_GroupIndex, uint group : SV_GroupID) {
    if (lid == 0) flag = table[group];
    DeviceMemoryBarrierWithGroupSync();
    if (flag == 0) return;
    GroupMemoryBarrierWithGroupSync(); // <- barrier
}
