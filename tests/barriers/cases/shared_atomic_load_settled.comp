// expect: ok
// An atomic load of shared memory is settled as any other is.
#version 460
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(binding = 1) buffer Keys { uint keys[]; };
shared uint flag;

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    if (lid == 0u) flag = 0u;
    barrier();
    atomicMax(flag, keys[gid]);
    barrier();
    for (uint n = atomicLoad(flag, gl_ScopeWorkgroup, 0, 0); n > 0u; n >>= 4) barrier();
}
