// expect: ok
// The whole record is loaded while one of its fields is written, but only another field decides.
#version 460
layout(local_size_x = 64) in;
layout(binding = 2) readonly buffer Table { uint table[]; };

struct Job { uint first; uint length_; uint finished; };
shared Job current;

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    if (lid == 0u) current = Job(table[group], table[group + 1u], 0u);
    barrier();
    atomicAdd(current.finished, 1u);
    Job job = current;
    for (uint i = 0u; i < job.length_; i++) barrier();
}
