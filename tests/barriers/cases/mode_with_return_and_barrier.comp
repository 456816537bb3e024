// expect: divergent-barrier
// The return and the barrier are in the same mode.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    if (rounds != 1u) {
        if (gid >= count) return;
    }
    if (!(rounds == 1u)) {
        barrier(); // <- barrier
    }
}
