// expect: divergent-derivative
// The block has a flat member, but the branch is on one that is interpolated.
#version 460
layout(binding = 0) uniform sampler2D detail;
layout(location = 0) in Surface { flat int layer; vec2 uv; float mask; } surface;
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(surface.layer);
    if (surface.mask > 0.5) colour = texture(detail, surface.uv); // <- here
}
