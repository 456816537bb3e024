// expect: ok
// Each value has its own field and is stored before the release of the flag that announces it.
#version 460
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
struct Tile { uint flag; uint aggregate; uint inclusive; };
layout(binding = 0) readonly buffer In { uint src[]; };
layout(binding = 1) writeonly buffer Out { uint dst[]; };
layout(binding = 2) devicecoherent buffer State { uint nextTicket; Tile tiles[]; };
shared uint scan[64];
shared uint ticket, carry;

void publish(uint tile, uint state) {
    atomicStore(tiles[tile].flag, state, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
}

void main() {
    uint lid = gl_LocalInvocationID.x;
    if (lid == 0u) ticket = atomicAdd(nextTicket, 1u);
    barrier();
    uint tile = ticket;
    uint v = src[tile * 64u + lid];
    for (uint d = 1u; d < 64u; d <<= 1) {
        scan[lid] = v;
        barrier();
        if (lid >= d) v += scan[lid - d];
        barrier();
    }
    if (lid == 63u) {
        tiles[tile].aggregate = v;
        publish(tile, 1u);
        uint before = 0u;
        int back = int(tile) - 1;
        while (back >= 0) {
            uint state = atomicLoad(tiles[back].flag, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire);
            if (state == 2u) {
                before += tiles[back].inclusive;
                break;
            }
            if (state == 1u) {
                before += tiles[back].aggregate;
                --back;
            }
        }
        tiles[tile].inclusive = before + v;
        publish(tile, 2u);
        carry = before;
    }
    barrier();
    dst[tile * 64u + lid] = carry + v;
}
