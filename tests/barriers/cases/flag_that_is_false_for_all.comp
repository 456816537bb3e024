// expect: ok
// The debug switch is a constant, so the varying half of the condition never counts.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; uint rounds; };
const bool checked = false;

void main() {
    uint gid = gl_GlobalInvocationID.x;
    bool isOutside = gid >= count;
    if (isOutside && checked) return;
    barrier();
}
