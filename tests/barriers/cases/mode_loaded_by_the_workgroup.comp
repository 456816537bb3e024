// expect: ok
// The workgroup loads its kind once, and tests it twice.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; };
layout(binding = 1) readonly buffer Table { uint table[]; };

void main() {
    uint x = gl_GlobalInvocationID.x;
    uint kind = table[gl_WorkGroupID.x];
    if (kind == 0u && x >= count) return;
    if (kind == 1u) barrier();
}
