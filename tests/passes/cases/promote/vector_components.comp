// Constant and dynamic components need no memory.
// has 0: OpVariable %_ptr_Function
// has 1: OpVectorInsertDynamic
// has 1: OpVectorExtractDynamic
#version 460
layout(binding = 0) buffer Data { int data[]; };
void main() { ivec4 v = ivec4(0); v.y = data[0]; v[data[1] & 3] = 2; data[2] = v[data[3] & 3]; }
