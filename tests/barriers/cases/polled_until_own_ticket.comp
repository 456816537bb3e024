// expect: divergent-barrier
// The ticket is drawn once, so the loop can only end when somebody else changes 'serving'.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Queue { uint next; uint serving; };
shared uint ticket;

void main() {
    if (gl_LocalInvocationIndex == 0) ticket = atomicAdd(next, 1);
    barrier();
    while (serving < ticket) barrier(); // <- barrier
}
