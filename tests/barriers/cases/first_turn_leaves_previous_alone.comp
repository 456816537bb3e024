// expect: ok
// The first turn doesn't look at 'previous'.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; };
layout(binding = 1) readonly buffer Table { uint table[]; };

void main() {
    uint previous;
    for (uint i = 0u; i < count; ++i) {
        if (i > 0u) {
            if (previous > 3u) barrier();
        }
        previous = table[i];
    }
}
