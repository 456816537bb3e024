// The source asks for the branch.
// flags: -O
// has 0: OpSelect %
// has 1: DontFlatten
#version 460
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { int data[]; };
void main() { int x = data[0]; [[branch]] if (x > 9) x -= 3; data[1] = x; }
