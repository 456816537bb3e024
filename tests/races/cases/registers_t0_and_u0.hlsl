// expect: ok
// Unshifted, both registers get binding 0. They are still two buffers to their author.
StructuredBuffer<float> source : register(t0);
RWStructuredBuffer<float> sums : register(u0);

[shader("compute")] [numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
    sums[id] = source[id] + source[id + 1];
}
