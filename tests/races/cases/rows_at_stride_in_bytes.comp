// expect: ok
// The host's stride is at least a row's 1,024 bytes.
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_ARB_gpu_shader_int64 : require
layout(local_size_x = 8) in;
struct Row { float cells[256]; };
layout(buffer_reference, buffer_reference_align = 4) buffer RowAt { Row row; };
layout(push_constant) uniform Params { RowAt first; uint64_t stride; };

void main() {
    RowAt own = RowAt(uint64_t(first) + stride * gl_GlobalInvocationID.x);
    Row row = own.row;
    for (uint i = 1u; i < 256u; ++i) row.cells[i] += row.cells[i - 1u];
    own.row = row;
}
