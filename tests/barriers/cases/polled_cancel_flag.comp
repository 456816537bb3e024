// expect: divergent-barrier
// The loop polls volatile memory.
#version 460
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(binding = 0) volatile coherent buffer B { uint cancel; };   // set by another queue's dispatch, or the host
void main() {
    while (atomicLoad(cancel, gl_ScopeDevice, 0, 0) == 0) barrier(); // <- barrier
}
