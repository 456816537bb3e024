// Identities go and constants join.
// flags: -O
// has 1: OpIAdd
// has 1: %int_5
// has 0: OpIMul
// has 0: OpBitwise
// has 0: OpISub
#version 460
layout(binding = 0) buffer Data { int data[]; };
void main() { int x = data[0], one = 1, y = data[1]; data[2] = ((((x * one) | (y ^ y)) + y - y) + 7) - 2; }
