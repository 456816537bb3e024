// expect: ok
// Two loads of one push constant agree, so those that return never miss a barrier.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    if (rounds != 1u) {
        if (gid >= count) return;
        data[gid] *= 2.0;
    }
    if (rounds == 1u) barrier();
}
