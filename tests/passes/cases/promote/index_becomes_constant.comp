// A second round promotes the array once its index is known.
// has 0: OpVariable %_ptr_Function
#version 460
layout(binding = 0) buffer Data { int data[]; };
void set(inout int a[2], int i) { a[i] = data[0]; }
void main() { int a[2]; set(a, 0); set(a, 1); data[1] = a[0] + a[1]; }
