// Accesses that are used aren't combined.
// flags: -O
// has 2: OpLoad
// has 3: OpStore
#version 460
layout(binding = 0) coherent buffer Data { int data[]; };
void main() { int a = data[0]; int unused = data[0]; data[1] = a + data[0]; data[2] = 1; data[2] = 2; }
