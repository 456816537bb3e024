// x * 0 and x - x are NaN for an infinite x.
// flags: -O
// has 1: OpFMul
// has 1: OpFSub
#version 460
layout(binding = 0) buffer Data { float data[]; };
void main() { float x = data[0]; data[1] = x * 0.0; data[2] = x - x; }
