// expect: ok
// The end is a whole number of strides.
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; };

void main() {
    for (uint64_t i = gl_LocalInvocationIndex; i < uint64_t(count) * 64ul; i += 64ul) barrier();
}
