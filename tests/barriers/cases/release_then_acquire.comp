// expect: ok
// One barrier releases and the next acquires.
#version 460
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; };
shared uint done;

void main() {
    uint lane = gl_LocalInvocationIndex;
    if (lane == 0u) done = count;
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsRelease);
    memoryBarrier(gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquire);
    if (done != 0u) return;
    barrier();
}
