// The image, the sampler and their pair are made again after the call's blocks.
// has 0: OpFunctionCall
// has 1: OpSampledImage
// has 1: OpImageSampleImplicitLod
#version 460
layout(location = 0) in float x;
layout(location = 0) out float color;
layout(binding = 0) uniform texture2D picture;
layout(binding = 1) uniform sampler linear;
vec2 place(float v) { if (v < 0.0) return vec2(0); return vec2(v); }
void main() { color = texture(sampler2D(picture, linear), place(x)).r; }
