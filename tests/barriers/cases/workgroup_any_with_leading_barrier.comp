// expect: ok
// Each call first waits for the readers of the call before.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
shared uint flag;

bool anyOf(bool mine) {
    barrier();
    if (gl_LocalInvocationIndex == 0u) flag = 0u;
    barrier();
    if (mine) flag = 1u;
    barrier();
    return flag != 0u;
}

void main() {
    uint gid = gl_GlobalInvocationID.x;
    while (anyOf(data[gid] > 1.0)) data[gid] *= 0.5;
}
