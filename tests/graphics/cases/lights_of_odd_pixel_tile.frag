// expect: divergent-derivative
// The edge of a tile of 15 by 15 pixels runs through quads.
#version 460
layout(binding = 0) uniform sampler2D cookie;
layout(binding = 1) readonly buffer Tiles { uint lightCounts[]; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    uvec2 tile = uvec2(gl_FragCoord.xy) / 15u;
    colour = vec4(0.0);
    for (uint i = 0u; i < lightCounts[tile.y * 128u + tile.x]; ++i) colour += texture(cookie, uv + float(i)); // <- here
}
