// expect: ok
// Entry point parameters and parameter blocks are uniform.

struct Scene { uint lights; StructuredBuffer<uint> bins; }
ParameterBlock<Scene> scene;

[shader("compute")]
[numthreads(8, 8, 1)]
void main(uint3 pixel : SV_DispatchThreadID, uint3 bin : SV_GroupID, uniform uint layers) {
    if (pixel.z >= layers) return;
    for (uint i = 0; i < min(scene.lights, scene.bins[bin.x]); i += 64) GroupMemoryBarrierWithGroupSync();
}
