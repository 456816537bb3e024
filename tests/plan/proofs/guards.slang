StructuredBuffer<float> source;
RWStructuredBuffer<float> target;
groupshared float tile[64];

float neighbour(int i) {
    if (i < 0 || i >= 64) return 0;
    return tile[i]; // proved: index-in-range
}

[shader("compute")] [numthreads(64, 1, 1)]
void main(uint3 at : SV_DispatchThreadID, uint i : SV_GroupIndex) {
    uint count, stride;
    source.GetDimensions(count, stride);
    tile[i] = at.x < count ? source[at.x] : 0; // proved: index-in-range unique-store-index
    GroupMemoryBarrierWithGroupSync();
    float sum = 0;
    for (int k = -2; k <= 2; ++k) sum += neighbour(int(i) + k);
    target[at.x] = sum; // proved: unique-store-index open: index-in-range
}
