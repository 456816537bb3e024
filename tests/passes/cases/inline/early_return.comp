// A switch without cases stands for the call, and each return breaks out of it.
// has 0: OpFunctionCall
// has 1: OpSwitch
// has 1: OpPhi
#version 460
layout(binding = 0) buffer Data { int data[]; };
int f(int x) { if (x < 0) return -1; return x * 2; }
void main() { data[0] = f(data[1]); }
