// expect: divergent-barrier
// The workgroups that test the flag don't write it, but the first one does.
#version 460
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Control { uint flag; };

void main() {
    if (gl_WorkGroupID.x == 0) atomicExchange(flag, 1);
    if (gl_WorkGroupID.x != 0) {
        if (atomicLoad(flag, gl_ScopeDevice, 0, 0) != 0) return;
        barrier(); // <- barrier
    }
}
