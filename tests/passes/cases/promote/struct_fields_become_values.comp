// Only the field that the loop changes gets a phi.
// has 0: OpVariable %_ptr_Function
// has 1: OpPhi
#version 460
layout(binding = 0) buffer Data { int data[]; };
struct State { int step; int sum; };
void main() { State s = State(data[0], 0); while (s.sum < 100) s.sum += s.step; data[1] = s.sum; }
