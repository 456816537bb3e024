// expect: ok
// The variable is read only where it was set.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 2) readonly buffer Table { uint table[]; };
layout(constant_id = 0) const bool BATCHED = true;

void main() {
    uint gid = gl_GlobalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    uint batches;
    if (BATCHED) batches = table[group];
    data[gid] = 0.0;
    if (BATCHED)
        for (uint i = 0u; i < batches; i++) barrier();
}
