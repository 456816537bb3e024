// Both arms return, and their dead merge block must not be a dead end in the continue construct.
// has 0: OpFunctionCall
// has 0: OpUnreachable
#version 460
layout(binding = 0) buffer Data { int data[]; };
int advance(int i) { if (data[i] > 0) return i + 1; else return i + 2; }
int search(int i) { for (;;) { if (data[i] == 7) return advance(i); ++i; } }
void main() { for (int i = 0; i < 8; i = search(i)) data[i] = 0; }
