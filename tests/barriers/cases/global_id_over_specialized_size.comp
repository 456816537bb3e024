// expect: ok
// The divisor is the group's size, whatever that is specialized to.
#version 460
layout(local_size_x_id = 0) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    if (gid / gl_WorkGroupSize.x >= count) return;
    barrier();
    data[gid] = 1.0;
}
