// expect: divergent-barrier
// The results lie over the count, since both are made from one address.
#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference) readonly buffer Counts { uint count; };
layout(buffer_reference) writeonly buffer Results { uint values[]; };
layout(push_constant) uniform Addresses { Counts counts; };
void main() {
    Results results = Results(counts);
    for (uint i = 0; i < counts.count; ++i) {
        barrier(); // <- barrier
        results.values[gl_GlobalInvocationID.x + i] = i;
    }
}
