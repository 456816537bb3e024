// expect: ok
// The varying return is in the arm of a uniform branch that has no barrier after it.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    if (rounds == 0u) {
        if (gid >= count) return;
        data[gid] = 0.0;
        return;
    }
    barrier();
}
