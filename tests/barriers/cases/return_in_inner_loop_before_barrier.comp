// expect: divergent-barrier
// A return from a search loop never comes back for the barrier.
#version 460
layout(local_size_x = 64) in;
layout(binding = 1) buffer Keys { uint keys[]; };
layout(binding = 2) readonly buffer Table { uint table[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    for (uint i = 0u; i < count; i++)
        if (table[i] == keys[gid]) return;
    barrier(); // <- barrier
}
