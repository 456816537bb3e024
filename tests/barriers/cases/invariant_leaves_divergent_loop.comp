// expect: ok
// A value that is the same in every iteration doesn't care which one was the last.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint steps;
    uint i = lid;
    do {
        steps = count / 2u;
        i += 64u;
    } while (data[i] > 0.0);
    for (uint k = 0u; k < steps; k++) barrier();
}
