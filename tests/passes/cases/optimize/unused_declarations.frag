// -O drops what nothing uses, but never an output.
// flags: -O
// has 0: SpecId
// has 0: Binding
// has 0: %unusedInput
// has 1: %unwritten = 
#version 460
layout(location = 0) in float x;
layout(location = 0) out float color;
layout(constant_id = 4) const int UNUSED = 1;
layout(binding = 1) uniform sampler2D unusedPicture;
layout(location = 1) in float unusedInput;
layout(location = 1) out float unwritten;
void main() { color = x; }
