// expect: divergent-barrier
// 96 times an unknown number may wrap, and is then no multiple of 96.
#version 460
layout(local_size_x = 96) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    for (uint i = gl_LocalInvocationIndex; i < count * 96u; i += 96u) {
        data[i] += 1.0;
        barrier(); // <- barrier
    }
}
