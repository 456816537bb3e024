// expect: divergent-barrier
// Each invocation sees the group before finish at another time.
#version 460
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(binding = 1) buffer Keys { uint keys[]; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    while (group > 0u && atomicLoad(keys[group - 1u], gl_ScopeDevice, 0, 0) == 0u) {
        barrier(); // <- barrier
    }
    if (lid == 0u) atomicStore(keys[group], 1u, gl_ScopeDevice, 0, 0);
}
