// expect: ok
// Both addresses are offsets from one, and the shader declares that they don't overlap.
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 64) in;
layout(buffer_reference) restrict readonly buffer Counts { uint count; };
layout(buffer_reference) restrict buffer Words { uint at[]; };
layout(push_constant) uniform Params { uint64_t arena; uint counts, words; };

void main() {
    for (uint i = 0u; i < Counts(arena + counts).count; ++i) {
        barrier();
        Words(arena + words).at[gl_GlobalInvocationID.x] = i;
    }
}
