// expect: ok
// A matrix of subgroup scope doesn't need the other subgroups.
#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> block;
    if (gl_SubgroupID >= count) return;
    coopMatLoad(block, data, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
    coopMatStore(block, data, 256, 16, gl_CooperativeMatrixLayoutRowMajor);
}
