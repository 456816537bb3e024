// expect: ok
// The varying break leaves the switch, and not the loop around it.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 2) readonly buffer Table { uint table[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    for (uint i = 0u; i < rounds; i++) {
        switch (table[i]) {
        case 0u:
            if (gid >= count) break;
            data[gid] = 0.0;
            break;
        default: barrier();
        }
        barrier();
    }
}
