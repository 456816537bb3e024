// Declaring the member makes the shader run per sample.
// flags: -O
// has 1: 0 Sample
#version 450
layout(location = 0) in Varyings { sample vec4 unused; };
layout(location = 0) out vec4 color;
void main() { color = gl_FragCoord; }
