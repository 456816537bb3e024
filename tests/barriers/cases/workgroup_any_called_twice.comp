// expect: racy-exit
// The second call clears the flag that the first call's result is read from.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 1) buffer Keys { uint keys[]; };
shared uint flag;

bool anyOf(bool mine) {
    if (gl_LocalInvocationIndex == 0u) flag = 0u;
    barrier(); // <- barrier
    if (mine) flag = 1u;
    barrier(); // <- barrier
    return flag != 0u;
}

void main() {
    uint gid = gl_GlobalInvocationID.x;
    if (!anyOf(data[gid] > 0.0)) return;
    keys[gid] = uint(anyOf(data[gid] > 1.0));
}
