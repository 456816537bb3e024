// expect: ok
// The count is read-only and has no alias.
#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference) restrict readonly buffer Counts { uint count; };
layout(buffer_reference) restrict writeonly buffer Results { uint values[]; };
layout(push_constant) uniform Addresses { Counts counts; Results results; };
void main() {
    for (uint i = 0; i < counts.count; ++i) {
        barrier();
        results.values[gl_GlobalInvocationID.x + i] = i;
    }
}
