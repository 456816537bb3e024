// The second access doesn't reuse the first's undecorated pointer.
// flags: -O
// has 2: OpAccessChain
// has 3:  NonUniform
#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(location = 0) in float x;
layout(location = 0) out float color;
layout(binding = 0) uniform sampler2D pictures[];
void main() { int i = int(x); color = texture(pictures[i], vec2(0)).r + texture(pictures[nonuniformEXT(i)], vec2(0)).r; }
