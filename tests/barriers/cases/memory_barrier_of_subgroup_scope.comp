// expect: racy-exit
// The release reaches the writer's own subgroup only.
#version 460
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(binding = 1) buffer Keys { uint keys[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    if (lid == 0u) keys[group] = count;
    subgroupMemoryBarrierBuffer();
    barrier();
    if (keys[group] == 0u) return;
    barrier(); // <- barrier
}
