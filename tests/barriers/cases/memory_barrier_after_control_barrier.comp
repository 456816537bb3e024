// expect: racy-exit
// The release comes too late.
#version 460
layout(local_size_x = 64) in;
layout(binding = 1) buffer Keys { uint keys[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    if (lid == 0u) keys[group] = count;
    barrier();
    memoryBarrierBuffer();
    if (keys[group] == 0u) return;
    barrier(); // <- barrier
}
