RWStructuredBuffer<uint> data;
groupshared uint done;
[shader("compute")] [numthreads(8, 1, 1)]
void main(uint lane : SV_GroupIndex) {
    for (uint i = 0;; i++) {
        if (lane == 0) done = data[i];
        GroupMemoryBarrierWithGroupSync();
        if (done != 0) break;
    }
}
