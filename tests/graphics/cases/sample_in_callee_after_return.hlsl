// expect: divergent-derivative
// The function is called twice, and samples twice after its early return. That is one cause.
[[vk::binding(0)]] Texture2D shadows;
[[vk::binding(1)]] SamplerState linearClamp;

float Shadow(float3 position) {
    if (position.z > 1) return 1;
    float near = shadows.Sample(linearClamp, position.xy).x; // <- here
    return near + shadows.Sample(linearClamp, position.xy + 0.01).x; // <- here
}

[shader("fragment")]
float4 main(float3 sun : TEXCOORD0, float3 moon : TEXCOORD1) : SV_Target {
    return Shadow(sun) * Shadow(moon);
}
