// The inner test is decided by the outer.
// flags: -O
// has 1: OpBranchConditional
#version 460
layout(binding = 0) buffer Data { int data[]; };
void main() { int x = data[0]; if (x > 0) { data[1] = 1; if (x > 0) data[2] = 2; else data[3] = 3; } }
