// The promoted global leaves the list; the buffer that only a callee uses stays.
// flags: vulkan1.2
// has 1: "main" %_
// has 0: Private
#version 460
layout(binding = 0) buffer Data { int data[]; };
int total;
void add() { total += data[0]; data[1] = total; }
void main() { total = 0; add(); }
