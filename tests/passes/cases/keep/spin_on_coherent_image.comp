#version 450
// The first two loops wait for another workgroup. The third waits for nothing.
// has 2: OpLoopMerge
#extension GL_EXT_shader_image_load_formatted : require
layout(binding = 0) coherent uniform uimage2D flag;
layout(binding = 1) uniform uimage2D passed;
layout(binding = 2) uniform uimage2D plain;
void await(volatile coherent uimage2D image) { while (imageLoad(image, ivec2(0)).x == 0u) {} }
void main() {
    while (imageLoad(flag, ivec2(0)).x == 0u) {}
    await(passed);
    while (imageLoad(plain, ivec2(0)).x == 0u) {}
}
