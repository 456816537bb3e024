// The array leaves its struct, and the counter beside it becomes a value.
// has 1: OpVariable %_ptr_Function__arr
// has 1: OpVariable %_ptr_Function
#version 460
layout(binding = 0) buffer Data { int data[]; };
struct Stack { int items[4]; int size; };
void main() { Stack s; s.size = data[0] & 3; s.items[s.size] = 5; data[1] = s.items[data[2] & 3] + s.size; }
