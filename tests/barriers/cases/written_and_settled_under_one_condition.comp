// expect: ok
// The barrier is skipped only when the write is.
#version 460
layout(local_size_x = 64) in;
layout(binding = 2) readonly buffer Table { uint table[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared uint flag;

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    if (lid == 0u) flag = 0u;
    barrier();
    bool isMasked = rounds > 0u;
    if (isMasked) atomicOr(flag, table[gid]);
    if (isMasked) barrier();
    if (flag != 0u) return;
    barrier();
}
