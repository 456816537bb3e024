#version 450
layout(location = 0) out vec4 colour;
vec4 white();
void main() { colour = white(); }
