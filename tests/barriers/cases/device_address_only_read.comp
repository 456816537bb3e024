// expect: ok
// No address is written through, and shared memory is elsewhere.
#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
shared uint slots[64];
layout(buffer_reference) buffer Words { uint at[]; };
layout(push_constant) uniform Params { Words lengths; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    for (uint i = 0u; i < lengths.at[0]; i++) {
        slots[lid] += i;
        barrier();
    }
}
