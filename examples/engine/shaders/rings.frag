#version 450
#include "edge.glsl"
layout(location = 0) in vec2 position;
layout(location = 0) out vec4 colour;
layout(push_constant) uniform Rings { float density; };

void main() { colour = mix(vec4(0, 0, 0.4, 1), vec4(1, 0.6, 0, 1), edge(cos(length(position) * density))); }
