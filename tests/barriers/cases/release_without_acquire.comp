// expect: racy-exit
// The write is released, and nobody acquires it.
#version 460
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; };
shared uint done;

void main() {
    uint lane = gl_LocalInvocationIndex;
    if (lane == 0u) done = count;
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsRelease);
    if (done != 0u) return;
    barrier(); // <- barrier
}
