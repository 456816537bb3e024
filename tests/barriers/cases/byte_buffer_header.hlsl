// expect: ok
// The count at byte 0 lies before all that is stored.
RWByteAddressBuffer list : register(u4);

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint lid : SV_GroupIndex) {
    for (uint i = 0; i < list.Load(0); i++) {
        list.Store(16 + 4 * lid, i);
        GroupMemoryBarrierWithGroupSync();
    }
}
