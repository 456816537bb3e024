// expect: divergent-barrier
// Rounding up puts the group's first invocation in another block than the rest.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    if ((gid + 63u) / 64u >= count) return;
    barrier(); // <- barrier
    data[gid] = 1.0;
}
