// expect: ok
// A vote, a broadcast within the quad, the facing and a flat member split no quad.
#version 460
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_quad : require
layout(binding = 0) uniform sampler2D detail;
layout(location = 0) in Surface { vec2 uv; float mask; flat int layers; } surface;
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(0.0);
    if (subgroupAny(surface.mask > 0.5)) colour += texture(detail, surface.uv);
    if (subgroupQuadBroadcast(surface.mask, 0) > 0.5) colour += texture(detail, 2.0 * surface.uv);
    if (gl_FrontFacing) colour += texture(detail, 3.0 * surface.uv);
    for (int i = 0; i < surface.layers; ++i) colour += texture(detail, float(i) * surface.uv);
}
