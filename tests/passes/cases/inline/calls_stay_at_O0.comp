// Only the function that nothing calls goes.
// flags: -O0
// has 1: OpFunctionCall
// has 2: OpFunctionEnd
#version 460
layout(binding = 0) buffer Data { int data[]; };
int used() { return 1; }
void main() { data[0] = used(); }
