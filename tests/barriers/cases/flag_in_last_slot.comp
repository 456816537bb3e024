// expect: ok
// The flag lies past the elements that the invocations write.
#version 460
layout(local_size_x = 64) in;
layout(binding = 1) buffer Keys { uint keys[]; };
layout(binding = 2) readonly buffer Table { uint table[]; };
shared uint scratch[65];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    if (lid == 0u) scratch[64] = table[group];
    barrier();
    scratch[lid] = keys[gid];
    if (scratch[64] != 0u) return;
    barrier();
}
