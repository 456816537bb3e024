// expect: ok
// The records' results are written, but never their lengths.
#version 460
layout(local_size_x = 64) in;
shared float tile[64];

struct Job { uint length_; float result; };
layout(binding = 1) buffer Jobs { Job jobs[]; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    for (uint i = 0u; i < jobs[group].length_; i++) {
        if (lid == 0u) jobs[group].result += tile[i];
        barrier();
    }
}
