// The callee's load of the handle gets NonUniform from the caller's pointer.
// has 0: OpFunctionCall
// has 3:  NonUniform
#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(location = 0) in float x;
layout(location = 0) out float color;
layout(binding = 0) uniform sampler2D pictures[];
float red(sampler2D picture) { return texture(picture, vec2(x)).r; }
void main() { color = red(pictures[nonuniformEXT(int(x))]); }
