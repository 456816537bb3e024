// expect: ok
// The loop never goes round, so its barrier is the last.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 2) readonly buffer Table { uint table[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared uint flag;

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    do {
        if (lid == 0u) flag = table[group];
        barrier();
        if (flag == 0u) break;
        barrier();
        if (gid >= count) return;
        data[gid] = 1.0;
    } while (false);
}
