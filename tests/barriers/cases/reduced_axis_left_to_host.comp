// expect: divergent-barrier
// It is right if the workgroup is a line along the axis that is reduced.
#version 460
layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(constant_id = 2) const int AXIS = 0;
layout(push_constant) uniform Params { uint count; };

void main() {
    uvec3 start = gl_GlobalInvocationID;
    start[AXIS] = 0u;
    if (any(greaterThanEqual(start, uvec3(count)))) return;
    barrier(); // <- barrier
}
