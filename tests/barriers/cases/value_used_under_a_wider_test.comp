// expect: divergent-barrier
// For kind 3, 'rounds' is still the invocation's id.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; };
layout(binding = 1) readonly buffer Table { uint table[]; };

void main() {
    uint x = gl_GlobalInvocationID.x;
    for (uint i = 0u; i < count; ++i) {
        uint kind = table[i];
        uint rounds = x;
        if (kind > 3u) rounds = table[kind];
        if (kind >= 3u)
            for (uint k = 0u; k < rounds; ++k) barrier(); // <- barrier
    }
}
