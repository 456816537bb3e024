// expect: divergent-barrier
// The address is that of the slot before.
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 64) in;
layout(buffer_reference) coherent buffer Slot { uint ready; };
layout(push_constant) uniform Params { uint64_t slots; };

void main() {
    uint group = gl_WorkGroupID.x;
    uint lane = gl_LocalInvocationIndex;
    if (lane == 0u) Slot(slots + 4ul * group).ready = 1u;
    memoryBarrierBuffer();
    barrier();
    if (Slot(slots + 4ul * (group - 1u)).ready == 0u) return;
    barrier(); // <- barrier
}
