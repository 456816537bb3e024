// expect: ok
// The store has bit 0 from the load that is tested.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint x = gl_GlobalInvocationID.x;
    uint state = data[gl_WorkGroupID.x];
    if (bitfieldExtract(state, 0, 1) != 0u) {
        if (x % 64u == 0u) data[gl_WorkGroupID.x] = state & ~2u;
        return;
    }
    barrier();
}
