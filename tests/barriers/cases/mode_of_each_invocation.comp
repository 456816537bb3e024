// expect: divergent-barrier
// Each invocation has a kind of its own.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) readonly buffer Table { uint table[]; };

void main() {
    uint x = gl_GlobalInvocationID.x;
    uint kind = table[x];
    if (kind == 0u) data[x] = 1u;
    if (kind == 1u) barrier(); // <- barrier
}
