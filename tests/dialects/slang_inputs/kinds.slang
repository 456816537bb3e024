#include "gain.h"
struct Item { float3 at; float2 size; float4x4 turn; uint low : 3; uint high : 5; };
cbuffer Frame { Item item; float last[2]; };
RWStructuredBuffer<Item> items;
RWTexture2D<float4> picture;
StructuredBuffer<float> unused;
uniform float loose;
[vk::constant_id(4)] const int count = 2;
[vk::constant_id(5)] const int idle = 3;
enum Mode { Plain, Fancy }

[shader("compute")] [numthreads(4, 1, 1)]
void fill(uint3 id : SV_DispatchThreadID) {
    items[id.x] = item;
    if (id.x < count && last[1] > 0) picture[id.xy] = loose * GAIN;
}
[shader("vertex")] float4 place(float4 at : POSITION) : SV_Position { return mul(item.turn, at); }
[shader("fragment")] float4 shade(float4 at : SV_Position) : SV_Target { return at.w; }
