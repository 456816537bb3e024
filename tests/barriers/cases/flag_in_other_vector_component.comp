// expect: ok
// The components of a shared vector are different locations.
#version 460
layout(local_size_x = 64) in;
layout(binding = 2) readonly buffer Table { uint table[]; };
shared uvec2 state;

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    if (lid == 0u) state = uvec2(table[group], 0u);
    barrier();
    atomicAdd(state.y, 1u);
    if (state.x != 0u) return;
    barrier();
}
