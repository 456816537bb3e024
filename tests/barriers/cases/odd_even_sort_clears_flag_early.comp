// expect: racy-exit
// The next round clears the flag while a slow invocation has yet to read it.
#version 460
layout(local_size_x = 64) in;
layout(binding = 1) buffer Keys { uint keys[]; };
shared uint slots[64];
shared uint flag;

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    slots[lid] = keys[gid];
    bool again = true;
    while (again) {
        if (lid == 0u) flag = 0u;
        barrier(); // <- barrier
        for (uint phase = 0u; phase < 2u; phase++) {
            uint left = 2u * lid + phase;
            if (left < 63u && slots[left] > slots[left + 1u]) {
                slots[left] = atomicExchange(slots[left + 1u], slots[left]);
                flag = 1u;
            }
            barrier(); // <- barrier
        }
        again = flag != 0u;
    }
    keys[gid] = slots[lid];
}
