#version 450
vec4 white() { return vec4(1); }
