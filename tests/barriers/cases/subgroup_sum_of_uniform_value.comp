// expect: divergent-barrier
// The last subgroup may be partly filled, and then has a smaller sum.
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    for (uint i = 0u; i < subgroupAdd(rounds); i++) {
        barrier(); // <- barrier
    }
}
