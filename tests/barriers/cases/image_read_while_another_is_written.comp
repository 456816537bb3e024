// expect: ok
// The mask is a storage image that nothing writes, and the size of the written one is fixed.
#version 460
layout(local_size_x = 64) in;
shared float tile[64];
layout(binding = 3, r32ui) uniform uimage2D mask;
layout(binding = 4, rgba8) uniform image2D picture;

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    if (imageLoad(mask, ivec2(0)).x == 0u) return;
    for (int y = 0; y < imageSize(picture).y; y++) {
        imageStore(picture, ivec2(gid, y), vec4(tile[lid]));
        barrier();
    }
}
