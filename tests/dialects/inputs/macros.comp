#version 450
#ifndef A
#define A 1
#endif
#ifndef B
#define B 2
#endif
#ifndef C
#define C 3
#endif
layout(binding = 0) buffer Data { uint data[]; };
void main() { data[0] = __VERSION__ * 1000 + A * 100 + B * 10 + C; }
