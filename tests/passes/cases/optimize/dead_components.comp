// Nothing reads y after the loop, so its sine goes.
// flags: -O
// has 0: Sin
// has 1: Cos
#version 460
layout(binding = 0) buffer Data { float data[]; };
void main() { vec2 v = vec2(0); for (int i = 0; i < int(data[0]); ++i) v += vec2(cos(data[i]), sin(data[i])); data[1] = v.x; }
