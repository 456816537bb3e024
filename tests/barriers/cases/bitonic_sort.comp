// expect: ok
// Both loops of the network count alike for everybody; only the exchange is guarded.
#version 460
layout(local_size_x = 64) in;
layout(binding = 1) buffer Keys { uint keys[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared uint slots[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    slots[lid] = gid < count ? keys[gid] : ~0u;
    for (uint k = 2u; k <= 64u; k <<= 1) {
        for (uint j = k >> 1; j > 0u; j >>= 1) {
            barrier();
            uint other = lid ^ j;
            if (other <= lid) continue;
            if ((slots[lid] > slots[other]) == ((lid & k) == 0u)) {
                uint kept = slots[lid];
                slots[lid] = slots[other];
                slots[other] = kept;
            }
        }
    }
    barrier();
    if (gid < count) keys[gid] = slots[lid];
}
