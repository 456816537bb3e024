// expect: divergent-barrier
// A continue inside a switch leaves the iteration.
#version 460
layout(local_size_x = 64) in;
layout(binding = 2) readonly buffer Table { uint table[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    for (uint i = 0u; i < rounds; i++) {
        switch (table[i]) {
        case 0u:
            if (gid >= count) continue;
            break;
        default: break;
        }
        barrier(); // <- barrier
    }
}
