cbuffer Constants : register(b1) { float weight; half3 tint; };
Texture2D pictures[2] : register(t2);
SamplerState state : register(s4);
RWTexture2D<float4> first : register(u5);
RWBuffer<float4> second : register(u6, space1);
RWStructuredBuffer<float4> third : register(u7, space2);
float4 shade(float4 position : SV_Position) : SV_Target {
    first[int2(position.xy)] = third[0] + second[0];
    return pictures[0].Sample(state, position.xy) * pictures[1].Sample(state, position.zw) * weight * tint.x;
}
