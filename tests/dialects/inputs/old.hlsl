sampler2D picture;
float4 main(float2 uv : TEXCOORD0) : COLOR0 { return tex2D(picture, uv); }
