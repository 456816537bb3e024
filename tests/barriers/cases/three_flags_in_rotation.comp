// expect: ok
// With three flags, one is raised, one is read and one is cleared, and a round needs one barrier.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
shared uint changed[3];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    if (lid < 3u) changed[lid] = 0u;
    barrier();
    for (uint i = 0u; i < 1000u; i++) {
        if (data[gid] > float(i)) changed[i % 3u] = 1u;
        barrier();
        if (changed[i % 3u] == 0u) break;
        if (lid == 0u) changed[(i + 2u) % 3u] = 0u;
    }
}
