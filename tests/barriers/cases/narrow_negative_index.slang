// expect: divergent-barrier
// The two indices are equal, though their types differ.
struct Params { uint* cells; };
[[vk::push_constant]] Params params;

[shader("compute")] [numthreads(64, 1, 1)]
void main(uint lane : SV_GroupIndex) {
    if (lane == 0) params.cells[int16_t(-1)] = 1;
    if (params.cells[-1] == 1) GroupMemoryBarrierWithGroupSync(); // <- barrier
}
