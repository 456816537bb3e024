// Output parameters leave no variable behind.
// has 0: OpFunctionCall
// has 0: OpVariable %_ptr_Function
#version 460
layout(binding = 0) buffer Data { int data[]; };
struct Range { int low; int high; };
void widen(inout Range range, out int size) { range.low -= 1; size = range.high - range.low; }
void main() { Range range = Range(data[0], data[1]); widen(range, data[2]); widen(range, data[3]); }
