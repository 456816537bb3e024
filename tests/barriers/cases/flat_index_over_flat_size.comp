// expect: ok
// An index built from the group's number and the local index divides back into the group's number.
#version 460
layout(local_size_x = 8, local_size_y = 4, local_size_z = 2) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint flat_ = (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x) * 64u + gl_LocalInvocationIndex;
    if (flat_ / 64u >= count) return;
    barrier();
    data[flat_] = 1.0;
}
