// expect: ok
// A tile of 16 by 16 pixels is made of whole quads, however its number is computed.
#version 460
layout(binding = 0) uniform sampler2D cookie;
layout(binding = 1) readonly buffer Tiles { uint lightCounts[]; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    uvec2 tile = uvec2(gl_FragCoord.xy) / 16u;
    colour = vec4(0.0);
    for (uint i = 0u; i < lightCounts[tile.y * 120u + tile.x]; ++i) colour += texture(cookie, uv + float(i));
    if (lightCounts[int(gl_FragCoord.x / 32.0) + (int(gl_FragCoord.y) >> 3)] == 0u) colour += texture(cookie, uv);
}
