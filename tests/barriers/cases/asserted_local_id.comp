// expect: divergent-barrier
// No data can make the global id the same for a workgroup of 64.
#version 460
#extension GL_GOOGLE_include_directive : require
layout(local_size_x = 64) in;
#include <muster.glsl>
layout(push_constant) uniform Params { uint count; };

void main() {
    if (muster_assumeUniform(gl_GlobalInvocationID.x) >= count) return;
    barrier(); // <- barrier
}
