// expect: ok
// The varying return is taken only where all leave the loop anyway.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared float tile[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    for (uint i = 0u;; i++) {
        barrier();
        if (i == rounds) {
            if (gid >= count) return;
            data[gid] = tile[lid];
            break;
        }
    }
}
