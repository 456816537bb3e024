// expect: divergent-barrier
// The quotient differs between the two halves.
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; };

void main() {
    uint group = gl_WorkGroupID.x;
    uint lane = gl_LocalInvocationIndex;
    if ((uint64_t(group) * 64ul + lane) / 32ul >= count) return;
    barrier(); // <- barrier
}
