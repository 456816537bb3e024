// Declaring the input makes the shader run per sample.
// flags: -O
// has 1: SampleId
#version 460
layout(location = 0) in float x;
layout(location = 0) out float color;
void main() { int unused = gl_SampleID; color = x; }
