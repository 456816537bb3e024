// The store may change the other buffer, and may itself be out of bounds and dropped.
// flags: -O
// has 3: OpLoad
#version 460
layout(binding = 0) buffer Data { int data[]; };
layout(binding = 1) readonly buffer Source { int source[]; };
void main() { data[0] = source[0]; data[1] = data[0] + source[0]; }
