// expect: ok
// A lambda's captures keep their own scopes.
RWStructuredBuffer<float> data;
StructuredBuffer<uint> table;

void repeat(IFunc<bool, uint> goesOn) {
    for (uint i = 0; goesOn(i); i++) GroupMemoryBarrierWithGroupSync();
}

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint gid : SV_DispatchThreadID, uint group : SV_GroupID) {
    uint end = table[group];
    uint at = gid;
    repeat((uint i) => { data[at] += 1.0; return i < end; });
}
