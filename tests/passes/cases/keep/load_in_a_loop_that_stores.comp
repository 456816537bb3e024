// The store comes after the load in the text, and before it in the next iteration.
// flags: -O
// has 1: OpLoad %int %total
#version 460
layout(binding = 0) buffer Data { int data[]; };
shared int total;
void main() { total = 0; for (int i = 0; i < 4; ++i) { data[i] = total; total = i; } }
