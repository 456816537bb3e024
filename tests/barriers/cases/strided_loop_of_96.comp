// expect: ok
// The group's size need not be a power of two.
#version 460
layout(local_size_x = 96) in;
layout(binding = 0) buffer Data { float data[]; };

void main() {
    for (uint i = gl_LocalInvocationIndex; i < 960u; i += 96u) {
        data[i] += 1.0;
        barrier();
    }
}
