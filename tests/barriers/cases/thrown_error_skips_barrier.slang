// expect: divergent-barrier
// A throw is an early return.
RWStructuredBuffer<float> data;
RWStructuredBuffer<uint> keys;
cbuffer Params { uint count; uint rounds; };
groupshared float tile[64];

enum Failure { OutOfRange }

float fetch(uint at) throws Failure {
    if (at >= count) throw Failure.OutOfRange;
    return data[at];
}

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint lid : SV_GroupIndex, uint gid : SV_DispatchThreadID) {
    do {
        tile[lid] = try fetch(gid);
        GroupMemoryBarrierWithGroupSync(); // <- barrier
    } catch {
        keys[0] = 1;
    }
}
