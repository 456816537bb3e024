// expect: racy-exit
// Explicitly laid out shared blocks all start at the same address.
#version 460
#extension GL_EXT_shared_memory_block : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 2) readonly buffer Table { uint table[]; };
shared Control { uint done; } control;
shared Scratch { float values[64]; } scratch;

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    if (lid == 0u) control.done = table[group];
    barrier();
    if (control.done != 0u) return;
    scratch.values[lid] = data[gid];
    barrier(); // <- barrier
}
