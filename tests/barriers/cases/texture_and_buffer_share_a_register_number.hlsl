// expect: ok
// t0 and u0 both get binding 0, but a sampled image is no storage image.
Texture2D<uint> mask : register(t0);
RWTexture2D<float> picture : register(u0);

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint gid : SV_DispatchThreadID, uint group : SV_GroupID) {
    if (mask[uint2(group, 0)] == 0) return;
    picture[uint2(gid, 0)] = 1.0;
    GroupMemoryBarrierWithGroupSync();
}
