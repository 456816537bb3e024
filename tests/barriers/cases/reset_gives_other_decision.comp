// expect: racy-exit
// A fast invocation clears the flag where it was set.
#version 460
layout(local_size_x = 64) in;
shared uint wanted;

void main() {
    uint lane = gl_LocalInvocationIndex;
    if (lane == 0u) wanted = 1u;
    barrier();
    if (wanted != 0u) {
        wanted = 0u;
        return;
    }
    barrier(); // <- barrier
}
