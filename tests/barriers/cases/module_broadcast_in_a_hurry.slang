// expect: racy-exit
// The imported function has no barrier between its store and its load.
import modules.collectives;
RWStructuredBuffer<float> data;
RWStructuredBuffer<uint> keys;
cbuffer Params { uint count; uint rounds; };

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint lid : SV_GroupIndex) {
    for (;;) {
        GroupMemoryBarrierWithGroupSync(); // <- barrier
        uint job = 0;
        if (lid == 0) InterlockedAdd(keys[0], 1, job);
        if (broadcastWithoutWaiting(job, lid) >= count) return;
        data[lid] = 0.0;
    }
}
