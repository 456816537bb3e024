// The loop keeps a back edge that is never taken.
// has 1: OpLoopMerge
#version 460
layout(binding = 0) buffer Data { int data[]; };
void main() { bool again = false; do { if (data[0] > 0) continue; data[1] = 1; } while (again); }
