// expect: divergent-barrier
// The workgroup with the ticket before writes it.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Flags { uint flags[]; };
layout(binding = 1) buffer Counter { uint next; };
shared uint ticket;

void main() {
    uint lane = gl_LocalInvocationIndex;
    if (lane == 0u) ticket = atomicAdd(next, 1u);
    barrier();
    if (lane == 0u) flags[ticket] = 1u;
    memoryBarrierBuffer();
    barrier();
    if (flags[ticket - 1u] == 0u) return;
    barrier(); // <- barrier
}
