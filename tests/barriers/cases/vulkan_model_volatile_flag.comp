// expect: divergent-barrier
// Under the Vulkan memory model, volatile is an operand of the load.
#version 460
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; uint rounds; };
layout(binding = 1) volatile buffer Flags { uint skip[]; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    if (lid == 0u) skip[group] = count;
    memoryBarrierBuffer();
    barrier();
    if (skip[group] == 0u) return;
    barrier(); // <- barrier
}
