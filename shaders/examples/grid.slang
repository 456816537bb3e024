// Three stages share one library function.
import grid_lines;

struct Varyings {
    float4 position : SV_Position;
    float2 uv : TEXCOORD0;
};

[shader("vertex")]
Varyings vertexMain(float2 position : POSITION) { return { float4(position, gridLine(position.x), 1), position }; }

[shader("fragment")]
float4 fragmentMain(Varyings input) : SV_Target { return max(gridLine(input.uv.x), gridLine(input.uv.y)); }

RWStructuredBuffer<float> baked;

[shader("compute")]
[numthreads(16, 1, 1)]
void computeMain(uint texel : SV_DispatchThreadID) { baked[texel] = gridLine(texel / 16.0); }
