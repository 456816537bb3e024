// expect: divergent-barrier
// The local index runs to 63, but the step is the size of one axis.
#version 460
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) buffer Data { float data[]; };

void main() {
    for (uint i = gl_LocalInvocationIndex; i < 256u; i += gl_WorkGroupSize.x) {
        data[i] += 1.0;
        barrier(); // <- barrier
    }
}
