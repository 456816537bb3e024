// expect: racy-exit
// Nothing says that the two addresses differ.
#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference) buffer Words { uint at[]; };
layout(push_constant) uniform Params { Words lengths; Words results; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    results.at[gid] = 1u;
    if (lengths.at[group] == 0u) return;
    barrier(); // <- barrier
}
