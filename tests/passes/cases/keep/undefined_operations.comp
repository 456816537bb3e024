// These have no value to fold to.
// flags: -O
// has 2: OpSDiv
// has 1: OpShiftLeftLogical
#version 460
layout(binding = 0) buffer Data { int data[]; };
void main() { int zero = 0, least = 1 << 31, minus = -1, wide = 32; data[0] = 1 / zero; data[1] = least / minus; data[2] = 1 << wide; }
