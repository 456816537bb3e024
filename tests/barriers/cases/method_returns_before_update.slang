// expect: divergent-barrier
// The method's early return skips the update of the position.
RWStructuredBuffer<float> data;
cbuffer Params { uint count; uint rounds; };
groupshared float tile[64];

struct Cursor {
    uint position;
    float sum;
    [mutating] void advance(uint lane) {
        if (data[position + lane] < 0.0) return;
        sum += data[position + lane];
        position += 64;
    }
}

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint lid : SV_GroupIndex) {
    Cursor cursor = {0, 0.0};
    for (uint i = 0; i < rounds && cursor.position < count; i++) {
        cursor.advance(lid);
        GroupMemoryBarrierWithGroupSync(); // <- barrier
    }
    tile[lid] = cursor.sum;
}
