import lighting_stubs;

struct Varyings {
    float4 position : SV_Position;
    float3 color : COLOR;
};

[shader("vertex")]
Varyings main(float4 position : POSITION) {
    float3 color = float3(footprint(position.x), 0, 0);
    addLight({ float3(0, 0, -1), float3(0, 0.2, 0) }, float3(0, 0, 1), color);
    return { position, color };
}
