// expect: ok
// In a group of one row, the global y and z are the group's, through a signed vector.
#version 460
layout(local_size_x_id = 0, local_size_y = 1) in;
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    ivec3 at = ivec3(gl_GlobalInvocationID);
    if (any(greaterThanEqual(at.yz, ivec2(count, rounds)))) return;
    barrier();
}
