// expect: racy-exit
// The store writes back a bit that it loaded before that was changed.
#version 460
layout(local_size_x = 64) in;
shared uint state;

void main() {
    uint lane = gl_LocalInvocationIndex;
    if (lane == 0u) state = 0u;
    barrier();
    uint old = state;
    barrier();
    if (lane == 0u) state = 1u;
    barrier();
    if (lane == 1u) state = old | 2u;
    if ((state & 1u) != 0u) return;
    barrier(); // <- barrier
}
