// expect: racy-exit
// The first invocation pops the stack while others still test its depth.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 2) readonly buffer Table { uint table[]; };
shared uint slots[64];
shared uint flag;
shared uint depth;

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    if (lid == 0u) depth = table[group];
    barrier();
    while (depth > 0u) {
        if (lid == 0u) flag = slots[--depth];
        barrier(); // <- barrier
        data[flag * 64u + lid] += 1.0;
        barrier(); // <- barrier
    }
}
