// expect: divergent-barrier
// Any workgroup may scatter to this flag.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Flags { uint flags[]; };
layout(binding = 1) readonly buffer Table { uint table[]; };

void main() {
    uint group = gl_WorkGroupID.x;
    flags[table[gl_GlobalInvocationID.x]] = 1u;
    memoryBarrierBuffer();
    barrier();
    if (flags[group] == 0u) return;
    barrier(); // <- barrier
}
