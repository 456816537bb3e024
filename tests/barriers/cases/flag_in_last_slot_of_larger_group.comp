// expect: racy-exit
// Specialized to more than 64 invocations, the stores reach the flag.
#version 460
layout(local_size_x = 64, local_size_x_id = 0) in;
layout(binding = 1) buffer Keys { uint keys[]; };
layout(binding = 2) readonly buffer Table { uint table[]; };
shared uint scratch[1024];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    if (lid == 0u) scratch[64] = table[group];
    barrier();
    scratch[lid] = keys[gid];
    if (scratch[64] != 0u) return;
    barrier(); // <- barrier
}
