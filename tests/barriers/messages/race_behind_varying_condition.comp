// The condition varies anyway, and the load in it races too: two causes.
#version 460
layout(local_size_x = 64) in;
layout(binding = 1) buffer Keys { uint keys[]; };
layout(binding = 2) readonly buffer Table { uint table[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared uint flag;

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    for (uint i = 0u; i < rounds; i++) {
        if (lid == 0u) flag = table[i];
        barrier();
        if (max(flag, keys[gid]) == 0u) return;
    }
}
