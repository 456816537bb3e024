// expect: ok
// The first index is the same for a wave, and the others are marked.
[[vk::binding(0)]] RWStructuredBuffer<uint> counters[];
[[vk::binding(1)]] Texture2D<float> pages[];
[[vk::binding(2)]] SamplerState samplers[4];
[[vk::binding(3)]] RWTexture2D<uint> marks[];

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint lane : SV_GroupIndex) {
    Texture2D<float> page = pages[NonUniformResourceIndex(lane)];
    float value = page.SampleLevel(samplers[NonUniformResourceIndex(lane % 4)], 0.5, 0) + page.Load(0);
    InterlockedAdd(counters[lane / WaveGetLaneCount()][0], uint(value));
    InterlockedAdd(counters[NonUniformResourceIndex(lane)][1], 1);
    InterlockedAdd(marks[NonUniformResourceIndex(lane)][uint2(0, 0)], 1);
}
