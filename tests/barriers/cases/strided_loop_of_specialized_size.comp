// expect: ok
// The step and the bound both follow the specialized size.
#version 460
layout(local_size_x_id = 0) in;
layout(binding = 0) buffer Data { float data[]; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    for (uint i = lid; i < 4u * gl_WorkGroupSize.x; i += gl_WorkGroupSize.x) {
        data[i] += 1.0;
        barrier();
    }
}
