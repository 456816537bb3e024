// expect: divergent-barrier
// The callee returns its uniform counter from an iteration that differs.
#version 460
layout(local_size_x = 64) in;
layout(binding = 1) buffer Keys { uint keys[]; };
layout(binding = 2) readonly buffer Table { uint table[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

uint find(uint key) {
    for (uint i = 0u; i < count; i++)
        if (table[i] == key) return i;
    return count;
}

void main() {
    uint gid = gl_GlobalInvocationID.x;
    for (uint i = find(keys[gid]); i < count; i++) {
        barrier(); // <- barrier
    }
}
