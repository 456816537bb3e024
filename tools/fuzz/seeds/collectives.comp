#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 12) in;
layout(constant_id = 0) const uint rows = 4;
layout(buffer_reference) buffer Node { uint flag; float values[]; };
layout(push_constant) uniform Roots { Node first; uint stride; };
layout(binding = 0) coherent buffer Data { uint ticket; float data[]; };
shared float tile[32];

void main() {
    uint lane = gl_LocalInvocationIndex;
    uvec4 ballot = subgroupBallot(data[lane] > 0) & gl_SubgroupGeMask;
    tile[subgroupBallotExclusiveBitCount(ballot)] = subgroupInclusiveAdd(subgroupShuffleUp(data[lane], stride));
    subgroupBarrier();
    if (subgroupAllEqual(subgroupQuadSwapDiagonal(tile[lane])) || subgroupElect())
        first.values[subgroupBallotFindMSB(ballot)] = subgroupClusteredMin(tile[0], 2);
    coopmat<float, gl_ScopeSubgroup, rows, 4, gl_MatrixUseA> a;
    coopmat<float, gl_ScopeSubgroup, rows, 4, gl_MatrixUseAccumulator> c;
    coopMatLoad(a, tile, 0, stride, gl_CooperativeMatrixLayoutRowMajor);
    for (int i = 0; i < c.length(); ++i) c[i] = i;
    c = coopMatMulAdd(a, coopmat<float, gl_ScopeSubgroup, 4, 4, gl_MatrixUseB>(2), c);
    coopMatStore(c * 2.0, data, 0, 4, gl_CooperativeMatrixLayoutColumnMajor);
    atomicStore(ticket, gl_WorkGroupID.x, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
    while (atomicCompSwap(ticket, 1, 2) == 0) memoryBarrierBuffer();
    barrier();
}
