// expect: racy-exit
// The uniform continue jumps over the barrier that protects the flag.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 2) readonly buffer Table { uint table[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared uint flag;

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    for (uint i = 0u; i < rounds; i++) {
        if (lid == 0u) flag = table[i];
        barrier(); // <- barrier
        if (flag == 0u) continue;
        data[gid] += 1.0;
        barrier(); // <- barrier
    }
}
