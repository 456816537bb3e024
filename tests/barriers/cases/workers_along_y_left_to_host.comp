// expect: divergent-barrier
// The workers of one row differ in y, so x must be flat.
#version 460
layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(push_constant) uniform Params { uint count; };
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    if (gl_GlobalInvocationID.x >= count) return;
    data[gl_LocalInvocationID.y] = 0u;
    barrier(); // <- barrier
}
