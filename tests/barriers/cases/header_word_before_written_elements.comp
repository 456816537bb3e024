// expect: ok
// Word 0 is a header, and the writes start at word 1.
#version 460
layout(local_size_x = 64) in;
layout(binding = 1) buffer Keys { uint keys[]; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    for (uint i = 0u; i < keys[0]; i++) {
        keys[1u + gid] += i;
        barrier();
    }
}
