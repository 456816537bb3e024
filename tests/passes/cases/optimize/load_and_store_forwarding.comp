// The first store is overwritten, and the load sees the second past a store to another element.
// flags: -O
// has 1: OpLoad
// has 1: OpStore
#version 460
layout(binding = 0) buffer Data { int data[]; };
shared int cells[2];
void main() { cells[0] = 1; cells[0] = data[0]; cells[1] = 2; data[1] = cells[0]; }
