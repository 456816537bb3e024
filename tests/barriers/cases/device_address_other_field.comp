// expect: ok
// Through one address, the length and the elements are different fields.
#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference) buffer List { uint length_; uint at[]; };
layout(push_constant) uniform Params { List list; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    for (uint i = 0u; i < list.length_; i += 64u) {
        list.at[i + lid] += 1u;
        barrier();
    }
}
