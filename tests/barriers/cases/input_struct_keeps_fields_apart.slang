// expect: ok
// The system values arrive in one struct.
cbuffer Params { uint count; uint rounds; };
groupshared float tile[64];

struct Ids { uint3 group : SV_GroupID; uint lane : SV_GroupIndex; }

[shader("compute")]
[numthreads(64, 1, 1)]
void main(Ids ids) {
    if (ids.group.x >= count) return;
    tile[ids.lane] = 1.0;
    GroupMemoryBarrierWithGroupSync();
}
