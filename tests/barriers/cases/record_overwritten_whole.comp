// expect: racy-exit
// Storing the whole record also stores its length.
#version 460
layout(local_size_x = 64) in;

struct Job { uint length_; float result; };
layout(binding = 1) buffer Jobs { Job jobs[]; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    if (jobs[group].length_ == 0u) return;
    if (lid == 0u) jobs[group] = Job(0u, 1.0);
    barrier(); // <- barrier
}
