#version 450
layout(binding = 0) uniform atomic_uint counter;
uniform vec4 tint;
layout(binding = 3) uniform Extra { vec4 extra; };
layout(location = 0) out vec4 colour;
void main() { colour = tint * extra * atomicCounterIncrement(counter); }
