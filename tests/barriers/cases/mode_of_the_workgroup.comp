// expect: ok
// A full workgroup has no return, and the last one no barrier.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; };

void main() {
    uint x = gl_GlobalInvocationID.x;
    bool isFull = (gl_WorkGroupID.x + 1u) * 64u <= count;
    if (!isFull && x >= count) return;
    if (isFull) barrier();
}
