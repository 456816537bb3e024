// Below -O, what an application can see stays.
// has 1: SpecId
// has 1: Binding
// has 1: %unusedInput = 
#version 460
layout(location = 0) in float x;
layout(location = 0) out float color;
layout(constant_id = 4) const int UNUSED = 1;
layout(binding = 1) uniform sampler2D unusedPicture;
layout(location = 1) in float unusedInput;
layout(location = 1) out float unwritten;
void main() { color = x; }
