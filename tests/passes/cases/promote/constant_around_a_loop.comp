// The only change to the flag is in a branch that it rules out itself.
// has 0: OpSelectionMerge
// has 1: OpPhi
#version 460
layout(binding = 0) buffer Data { int data[]; };
void main() { bool changed = false; for (int i = 0; i < data[0]; ++i) { if (changed) changed = data[i] > 0; data[1] += int(changed); } }
