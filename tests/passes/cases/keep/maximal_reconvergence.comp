// The loop's body doesn't become its continue construct.
// flags: -O
// has 5: OpLabel
#version 460
#extension GL_EXT_maximal_reconvergence : require
layout(binding = 0) buffer Data { int data[]; };
void main() [[maximally_reconverges]] { for (int i = 0; i < data[0]; ++i) data[i + 1] = i; }
