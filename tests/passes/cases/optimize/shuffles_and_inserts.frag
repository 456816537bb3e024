// Four insertions and two swizzles are one shuffle.
// flags: -O
// has 1: OpVectorShuffle
// has 0: OpCompositeInsert
// has 0: OpCompositeExtract
#version 460
layout(location = 0) in vec4 given;
layout(location = 0) out vec4 color;
void main() { vec4 v = given, r; r.x = v.w; r.y = v.zyx.x; r.z = 1.0; r.w = v.x; color = r.wzyx; }
