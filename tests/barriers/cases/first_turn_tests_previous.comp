// expect: divergent-barrier
// The first turn looks at the invocation's id.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; };
layout(binding = 1) readonly buffer Table { uint table[]; };

void main() {
    uint x = gl_GlobalInvocationID.x;
    uint previous = x;
    for (uint i = 0u; i < count; ++i) {
        if (i < 2u) {
            if (previous > 3u) barrier(); // <- barrier
        }
        previous = table[i];
    }
}
