// expect: ok
// An imported module shares a value with a barrier on each side of the load.
import modules.collectives;
RWStructuredBuffer<float> data;
RWStructuredBuffer<uint> keys;
cbuffer Params { uint count; uint rounds; };

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint lid : SV_GroupIndex) {
    for (;;) {
        uint job = 0;
        if (lid == 0) InterlockedAdd(keys[0], 1, job);
        job = broadcast(job, lid);
        if (job >= count) return;
        data[job * 64 + lid] = 0.0;
    }
}
