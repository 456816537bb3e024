// Resources in a struct, a local and a parameter, which only legalization makes valid.
Texture2D albedo : register(t0);
SamplerState state : register(s1);
RWStructuredBuffer<float4> history : register(u2);
Texture2D unusedPicture : register(t3);
struct Material { Texture2D picture; SamplerState filter; };
float4 shade(Material material, float2 uv) { return material.picture.Sample(material.filter, uv); }
float4 main(float2 uv : TEXCOORD0, float4 position : SV_Position) : SV_Target {
    Material material;
    material.picture = albedo;
    material.filter = state;
    history[history.IncrementCounter()] = position;
    return shade(material, uv);
}
