// expect: ok
// A mutating method updates a varying field and a uniform one.
RWStructuredBuffer<float> data;
cbuffer Params { uint count; uint rounds; };
groupshared float tile[64];

struct Cursor {
    uint position;
    float sum;
    property bool isDone { get { return position >= count; } }
    [mutating] void advance(uint lane) {
        if (position + lane < count) sum += data[position + lane];
        position += 64;
    }
}

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint lid : SV_GroupIndex) {
    Cursor cursor = {0, 0.0};
    while (!cursor.isDone) {
        cursor.advance(lid);
        GroupMemoryBarrierWithGroupSync();
    }
    tile[lid] = cursor.sum;
}
