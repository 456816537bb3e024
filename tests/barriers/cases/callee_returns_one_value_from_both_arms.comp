// expect: ok
// Whichever way the callee goes, it gives the same value.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

uint store(uint at) {
    if (at >= count) return rounds;
    data[at] = 0.0;
    return rounds;
}

void main() {
    uint gid = gl_GlobalInvocationID.x;
    for (uint i = store(gid); i > 0u; i--) barrier();
}
