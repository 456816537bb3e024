// expect: ok
// Full subgroups number the invocations from 0 to 63, or fit them into one.
#version 460
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;

void main() {
    uint index = gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
    if (gl_SubgroupSize <= 64u)
        for (uint i = index; i < 256u; i += 64u) barrier();
}
