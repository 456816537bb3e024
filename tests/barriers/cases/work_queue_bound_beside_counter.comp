// expect: ok
// The loop ends because the ticket grows. It doesn't wait for 'jobs' to change.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Queue { uint next; uint jobs; float data[]; };
shared uint ticket;

void main() {
    for (;;) {
        if (gl_LocalInvocationIndex == 0) ticket = atomicAdd(next, 1);
        barrier();
        uint job = ticket;
        if (job >= jobs) return;
        barrier();
        data[job * 64 + gl_LocalInvocationIndex] *= 2.0;
    }
}
