// expect: divergent-barrier
// It is declared to have no alias, and the shader makes one.
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 64) in;
layout(buffer_reference) restrict readonly buffer Counts { uint count; };
layout(buffer_reference) buffer Words { uint at[]; };
layout(push_constant) uniform Params { uint64_t address; };

void main() {
    for (uint i = 0u; i < Counts(address).count; ++i) {
        barrier(); // <- barrier
        Words(address).at[gl_GlobalInvocationID.x] = i;
    }
}
