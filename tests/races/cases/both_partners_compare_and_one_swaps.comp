// expect: harmless-race
// The upper partner branches on cells that the lower one is swapping, but does nothing either way.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint padding; };
layout(binding = 0) buffer Data { uint data[]; };
shared uint keys[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    keys[lid] = data[gl_GlobalInvocationID.x];
    barrier();
    uint low = keys[lid & ~1u], high = keys[lid | 1u]; // <- here
    if (low == padding || low + 1u > high + 1u) {
        if ((lid & 1u) == 0u) { keys[lid] = high; keys[lid + 1u] = low; } // <- here
    }
    barrier();
    data[gl_GlobalInvocationID.x] = keys[lid];
}
