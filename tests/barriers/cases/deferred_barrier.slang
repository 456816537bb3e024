// expect: divergent-barrier
// defer puts a copy of the barrier before each return.
RWStructuredBuffer<float> data;
cbuffer Params { uint count; uint rounds; };
groupshared float tile[64];

void fill(uint lane) {
    defer GroupMemoryBarrierWithGroupSync(); // <- barrier
    if (lane >= count) return;
    tile[lane] = data[lane];
}

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint lid : SV_GroupIndex) {
    fill(lid);
    data[lid] = tile[0];
}
