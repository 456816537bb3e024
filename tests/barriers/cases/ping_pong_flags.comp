// expect: ok
// Each round reads one flag and clears the other, which is raised after the next barrier.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared uint changed[2];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    if (lid < 2u) changed[lid] = 0u;
    uint current = 0u;
    for (uint i = 0u; i < rounds; i++) {
        barrier();
        if (data[gid] > float(i)) changed[current] = 1u;
        barrier();
        if (changed[current] == 0u) break;
        current = 1u - current;
        if (lid == 0u) changed[current] = 0u;
    }
}
