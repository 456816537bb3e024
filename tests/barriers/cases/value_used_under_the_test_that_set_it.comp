// expect: ok
// In each turn, 'rounds' is used only where it has been replaced.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; };
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) readonly buffer Table { uint table[]; };

void main() {
    uint x = gl_GlobalInvocationID.x;
    for (uint i = 0u; i < count; ++i) {
        uint kind = table[i];
        uint rounds = x;
        if (kind > 3u) rounds = table[kind];
        data[x] += rounds;
        if (kind >= 4u)
            for (uint k = 0u; k < rounds; ++k) barrier();
    }
}
