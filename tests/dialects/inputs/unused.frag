#version 450
layout(binding = 0) uniform Used { vec4 tint; };
layout(binding = 1) uniform sampler2D unusedPicture;
layout(constant_id = 4) const int unusedCount = 3;
layout(location = 0) in vec4 shade;
layout(location = 1) in vec4 unusedInput;
layout(location = 0) out vec4 colour;
layout(location = 1) out vec4 unusedOutput;
vec4 twice(vec4 x) { return x + x; }
void main() { colour = twice(tint * shade); }
