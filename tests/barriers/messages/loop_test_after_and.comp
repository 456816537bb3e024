// The branch after an && has no line of its own.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    for (uint i = 0u; i < rounds && data[gid + i] > 0.0; i++) {
        barrier();
    }
}
