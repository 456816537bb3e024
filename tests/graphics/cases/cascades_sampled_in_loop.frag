// expect: ok
// Those that are still in the loop are all in the same turn.
#version 460
layout(binding = 0) uniform sampler2D cascades[4];
layout(binding = 1) uniform Splits { vec4 splits; };
layout(location = 0) in vec3 position;
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(0.0);
    for (int i = 0; i < 4 && position.z > splits[i]; ++i) colour += textureLod(cascades[i], position.xy, 0.0);
}
