// Nothing reads the array or the shared variable, so their stores and the loop go.
// has 0: OpVariable %_ptr_Function
// has 0: OpLoopMerge
// has 0: Workgroup 
// has 1: OpStore
#version 460
layout(binding = 0) buffer Data { int data[]; };
shared int unread;
void main() { int a[8]; for (int i = 0; i < data[0]; ++i) a[i & 7] = i; unread = 1; data[1] = 1; }
