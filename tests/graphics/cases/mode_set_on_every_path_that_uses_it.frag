// expect: ok
// The variables look unset on one path, but that path never uses them, and no path depends on the fragment.
#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(push_constant) uniform Params { uint mode; };
layout(binding = 0) uniform sampler2D textures[];
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    uint layer;
    if (mode == 1u) layer = 3u; else if (mode == 2u) layer = 5u;
    colour = vec4(0.0);
    if (mode != 0u && layer > 2u) colour = texture(textures[layer + 1u], uv);
}
