// expect: ok
// One control barrier releases and acquires buffers, under the Vulkan memory model.
#version 460
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; uint rounds; };
layout(binding = 1) workgroupcoherent buffer Flags { uint skip[]; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    if (lid == 0u) skip[group] = count;
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
    if (skip[group] == 0u) return;
    barrier();
}
