// expect: ok
// A row of 128 holds whole groups.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    if (gid / 128u >= count) return;
    barrier();
    data[gid] = 1.0;
}
