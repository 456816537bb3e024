#version 460
#extension GL_EXT_ray_query : require
// One resource of each kind in each of six sets, so that every spelling of a flag can move its own.
#define RESOURCES(n) \
    layout(set = n, binding = 0) uniform Uniforms##n { vec4 u##n; }; \
    layout(set = n, binding = 1) buffer Storage##n { vec4 b##n; }; \
    layout(set = n, binding = 2) uniform texture2D t##n; \
    layout(set = n, binding = 3) uniform sampler s##n; \
    layout(set = n, binding = 4) uniform sampler2D c##n; \
    layout(set = n, binding = 5, rgba8) uniform image2D i##n; \
    layout(set = n, binding = 6) uniform accelerationStructureEXT a##n;
RESOURCES(0) RESOURCES(1) RESOURCES(2) RESOURCES(3) RESOURCES(4) RESOURCES(5)
void main() {}
