// expect: ok
// The whole group walks one tree, each invocation with a copy of the stack.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 2) readonly buffer Table { uint table[]; };
shared float tile[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint stack[8] = uint[](0u, 0u, 0u, 0u, 0u, 0u, 0u, 0u);
    uint depth = 1u;
    while (depth > 0u) {
        uint node = stack[--depth];
        tile[lid] = data[node * 64u + lid];
        barrier();
        if (table[node] != 0u) stack[depth++] = table[node];
        barrier();
    }
}
