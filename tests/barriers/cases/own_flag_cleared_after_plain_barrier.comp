// expect: racy-exit
// barrier() alone doesn't keep the store after a load that nobody has acted on yet.
#version 460
layout(local_size_x = 64) in;
layout(binding = 1) buffer Keys { uint keys[]; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    uint key = keys[group];
    barrier();
    if (lid == 0u) keys[group] = 0u;
    if (key == 0u) return;
    barrier(); // <- barrier
}
