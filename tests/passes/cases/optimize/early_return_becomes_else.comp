// The inliner's switch goes.
// flags: -O
// has 0: OpSwitch
// has 1: OpSelectionMerge
#version 460
layout(binding = 0) buffer Data { int data[]; };
void f() { if (data[0] < 0) { data[1] = 1; return; } data[2] = 2; }
void main() { f(); }
