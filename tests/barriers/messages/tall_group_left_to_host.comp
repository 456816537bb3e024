// Whole rows return, which is safe only if a workgroup is one row.
#version 460
layout(local_size_x = 64, local_size_x_id = 0, local_size_y_id = 1) in;
layout(push_constant) uniform Params { uint rows; };

void main() {
    if (gl_GlobalInvocationID.y >= rows) return;
    barrier();
}
