// expect: divergent-barrier
// Slang writes the continue as a break out of a switch, which is no return.
RWStructuredBuffer<float> data;
groupshared float tile[64];

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint me : SV_GroupIndex, uniform uint rounds) {
    for (uint round = 0; round < rounds; ++round) {
        if (data[round * 64 + me] < 0) continue;
        tile[me] = data[round * 64 + me];
        GroupMemoryBarrierWithGroupSync(); // <- barrier
        data[round * 64 + me] = tile[63 - me];
    }
}
