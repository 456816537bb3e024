// Without a shift, t0 and u0 are both binding 0.
StructuredBuffer<uint> lengths : register(t0);
RWStructuredBuffer<uint> results : register(u0);

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint gid : SV_DispatchThreadID) {
    for (uint i = 0; i < lengths[0]; i++) {
        results[gid] += i;
        GroupMemoryBarrierWithGroupSync();
    }
}
