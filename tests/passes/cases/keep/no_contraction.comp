// A precise sum stays, even with zero.
// flags: -O
// has 1: OpFAdd
#version 460
layout(binding = 0) buffer Data { float data[]; };
void main() { float zero = 0.0; precise float exact = data[0] + zero; data[1] = exact; }
