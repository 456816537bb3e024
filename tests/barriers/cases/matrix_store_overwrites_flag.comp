// expect: racy-exit
// The store starts at element 0 and runs on over the one that is tested.
#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
shared float scratch[256];

void main() {
    coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> block;
    coopMatLoad(block, data, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
    coopMatStore(block, scratch, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
    if (scratch[255] == 0.0) return;
    barrier(); // <- barrier
}
