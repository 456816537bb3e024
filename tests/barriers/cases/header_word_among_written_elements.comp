// expect: divergent-barrier
// The first group overwrites the word that all groups read.
#version 460
layout(local_size_x = 64) in;
layout(binding = 1) buffer Keys { uint keys[]; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    for (uint i = 0u; i < keys[0]; i++) {
        keys[gid] += i;
        barrier(); // <- barrier
    }
}
