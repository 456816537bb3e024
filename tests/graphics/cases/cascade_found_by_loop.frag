// expect: missing-non-uniform
// The counter is the same for all in each turn, but fragments leave the loop in different turns.
#version 460
layout(binding = 0) uniform sampler2D cascades[4];
layout(binding = 1) uniform Splits { vec4 splits; };
layout(location = 0) in vec3 position;
layout(location = 0) out vec4 colour;

void main() {
    int cascade = 0;
    while (cascade < 3 && position.z > splits[cascade]) ++cascade;
    colour = textureLod(cascades[cascade], position.xy, 0.0); // <- here
}
