// expect: ok
// A local array holds uniform values only, and is read at a uniform index.
#version 460
layout(local_size_x = 64) in;
layout(binding = 2) readonly buffer Table { uint table[]; };

void main() {
    uint group = gl_WorkGroupID.x;
    uint lengths[4];
    for (uint i = 0u; i < 4u; i++) lengths[i] = table[group * 4u + i];
    for (uint pass = 0u; pass < 4u; pass++)
        for (uint i = 0u; i < lengths[pass]; i++) barrier();
}
