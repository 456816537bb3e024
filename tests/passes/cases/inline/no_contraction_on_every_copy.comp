// Both copies of the precise operations keep their decoration.
// has 0: OpFunctionCall
// has 4: NoContraction
#version 460
layout(binding = 0) buffer Data { float data[]; };
float f(float a) { precise float r = a * a + a; return r; }
void main() { data[0] = f(data[1]); data[2] = f(data[3]); }
