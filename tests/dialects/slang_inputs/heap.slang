uniform DescriptorHandle<Texture2D> picture;
uniform DescriptorHandle<SamplerState> state;
[shader("fragment")] float4 main(float2 at : AT) : SV_Target { return picture.Sample(state, at); }
