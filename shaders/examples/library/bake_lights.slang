import lighting_stubs;

StructuredBuffer<Light> lights;
RWStructuredBuffer<float4> baked;

[shader("compute")]
[numthreads(2, 1, 1)]
void main(uint index : SV_DispatchThreadID) {
    addLight(lights[index], float3(0, 0, 1), baked[index].rgb);
    baked[index].a = footprint(index);
}
