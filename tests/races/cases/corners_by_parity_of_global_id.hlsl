// expect: ok
// The low bits of the global id are those of the local one, so one invocation of each 2 x 2 block sums it in place.
[[vk::binding(0)]] Texture2D<float> source;
[[vk::binding(1)]] RWTexture2D<float> halved;
groupshared float tile[64];

[shader("compute")] [numthreads(8, 8, 1)]
void main(uint lid : SV_GroupIndex, uint3 id : SV_DispatchThreadID) {
    tile[lid] = source[id.xy];
    GroupMemoryBarrierWithGroupSync();
    if (((id.x | id.y) & 1) == 0) {
        tile[lid] += tile[lid + 1] + tile[lid + 8] + tile[lid + 9];
        halved[id.xy >> 1] = tile[lid];
    }
}
