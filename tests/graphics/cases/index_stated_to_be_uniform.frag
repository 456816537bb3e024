// expect: ok
// The vertex shader passes a push constant on, which only the author can know.
#version 460
#include "muster.glsl"
layout(binding = 0) uniform sampler2D textures[16];
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int material;
layout(location = 0) out vec4 colour;

void main() {
    colour = texture(textures[muster_assumeUniform(material)], uv);
}
