// expect: divergent-barrier
// Each invocation asks another texture for its size.
#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 64) in;
layout(binding = 3) uniform sampler2D layers[];

void main() {
    uint lid = gl_LocalInvocationID.x;
    for (int y = 0; y < textureSize(layers[nonuniformEXT(lid)], 0).y; y++) {
        barrier(); // <- barrier
    }
}
