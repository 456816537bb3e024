// expect: racy-exit
// An inout argument is copied back, even if the callee leaves it alone.
#version 460
layout(local_size_x = 64) in;
layout(binding = 2) readonly buffer Table { uint table[]; };
shared uint flag;

bool isSet(inout uint value) { return value != 0u; }

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    if (lid == 0u) flag = table[group];
    barrier();
    if (isSet(flag)) return;
    barrier(); // <- barrier
}
