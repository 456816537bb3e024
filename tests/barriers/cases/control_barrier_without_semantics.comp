// expect: racy-exit
// The barrier waits, but orders no memory.
#version 460
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(binding = 2) readonly buffer Table { uint table[]; };
shared uint flag;

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    if (lid == 0u) flag = table[group];
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, 0, 0);
    if (flag == 0u) return;
    barrier(); // <- barrier
}
