// Nobody asks for legalization here. Slang's loop has its test inside a switch.
// flags: -O0
// has 2: OpImageFetch
// has 0: OpLoopMerge
[[vk::binding(0)]] Texture2D<float4> nearShadow;
[[vk::binding(1)]] Texture2D<float4> farShadow;
[shader("fragment")]
float4 main(float4 pixel : SV_Position) : SV_Target {
    Texture2D<float4> cascades[2] = { nearShadow, farShadow };
    float4 sum = 0;
    [unroll] for (int c = 0; c < 2; ++c) sum += cascades[c].Load(int3(int2(pixel.xy), 0));
    return sum;
}
