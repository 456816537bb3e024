// expect: divergent-barrier
// A matrix of workgroup scope needs all invocations.
#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_NV_cooperative_matrix2 : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    coopmat<float, gl_ScopeWorkgroup, 32, 32, gl_MatrixUseAccumulator> block;
    if (gid >= count) return;
    coopMatLoad(block, data, 0, 32, gl_CooperativeMatrixLayoutRowMajor); // <- barrier
    coopMatStore(block, data, 1024, 32, gl_CooperativeMatrixLayoutRowMajor); // <- barrier
}
