// expect: uninitialized-local
// The variable is set at the end of each turn, so only the first difference is wrong.
[[vk::binding(0)]] RWStructuredBuffer<float> data;

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
    float previous;
    for (uint i = 0; i < 8; ++i) {
        float value = data[8 * id + i];
        data[8 * id + i] = value - previous; // <- here
        previous = value;
    }
}
