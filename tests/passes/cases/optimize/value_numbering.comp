// Equal sums are one, whichever way round.
// flags: -O
// has 1: OpIAdd
// has 2: OpLoad
#version 460
layout(binding = 0) buffer Data { int data[]; };
void main() { data[2] = (data[0] + data[1]) * (data[1] + data[0]); }
