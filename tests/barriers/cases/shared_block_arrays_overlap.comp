// expect: racy-exit
// Arrays of shared blocks start at the same address too.
#version 460
#extension GL_EXT_shared_memory_block : require
layout(local_size_x = 64) in;
shared Control { uint done; } controls[2];
shared Scratch { uint value; } scratches[2];

void main() {
    if (gl_LocalInvocationIndex == 0) controls[0].done = 0;
    barrier();
    if (gl_LocalInvocationIndex == 0) scratches[0].value = 1;
    if (controls[0].done == 0) barrier(); // <- barrier
}
