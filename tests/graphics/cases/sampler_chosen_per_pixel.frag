// expect: missing-non-uniform
// The texture is the same for all, but the sampler that is joined to it isn't.
#version 460
layout(binding = 0) uniform texture2D albedo;
layout(binding = 1) uniform sampler samplers[4];
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    colour = texture(sampler2D(albedo, samplers[int(uv.x) & 3]), uv); // <- here
}
