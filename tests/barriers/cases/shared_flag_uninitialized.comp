// expect: divergent-barrier
// Nothing has written the flag when it is tested.
#version 460
layout(local_size_x = 64) in;
shared uint done;

void main() {
    uint lane = gl_LocalInvocationIndex;
    if (done != 0u) return;
    barrier(); // <- barrier
    if (lane == 0u) done = 1u;
}
