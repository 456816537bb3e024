// expect: ok
// groupMemoryBarrier() releases every kind of memory at workgroup scope.
#version 460
layout(local_size_x = 64) in;
layout(binding = 1) buffer Keys { uint keys[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    if (lid == 0u) keys[group] = count;
    groupMemoryBarrier();
    barrier();
    if (keys[group] == 0u) return;
    barrier();
}
