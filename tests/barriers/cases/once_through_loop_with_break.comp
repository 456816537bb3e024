// expect: ok
// A do-while(false) is only a scope to break out of.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    do {
        barrier();
        if (gid >= count) break;
        data[gid] = 1.0;
    } while (false);
    barrier();
}
