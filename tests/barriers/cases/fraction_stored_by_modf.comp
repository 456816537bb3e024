// expect: racy-exit
// modf writes its second argument.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
shared float whole;

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    if (lid == 0u) whole = data[group];
    barrier();
    if (whole == 0.0) return;
    data[gid] = modf(data[gid], whole);
    barrier(); // <- barrier
}
