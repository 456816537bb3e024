// A derivative is neither run ahead of its branch nor taken from another block.
// flags: -O
// has 2: OpDPdx
// has 0: OpSelect %
#version 460
layout(location = 0) in float x;
layout(location = 0) out float color;
void main() { float d = dFdx(x); if (x > 0.0) d += dFdx(x); color = d; }
