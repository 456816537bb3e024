// expect: ok
// The quad is whole again after a call that some of it left early.
[[vk::binding(0)]] Sampler2D detail;

float fade(float depth) {
    for (int i = 0; i < 4; ++i) {
        if (depth < i) return i;
    }
    return 0;
}

[shader("fragment")]
float4 main(float2 uv : TEXCOORD0, float depth : TEXCOORD1) : SV_Target {
    return detail.Sample(uv * fade(depth));
}
