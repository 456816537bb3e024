// A default is no value: nothing folds.
// flags: -O
// has 4: SpecId
// has 1: OpBranchConditional
// has 1: OpFMul
#version 460
layout(binding = 0) buffer Data { float data[]; };
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const bool FAST = false;
layout(constant_id = 2) const float SCALE = 1.0;
layout(constant_id = 3) const int BIAS = 1;
shared float tile[gl_WorkGroupSize.x * 2];
void main() { tile[gl_LocalInvocationIndex] = SCALE * 2.0; barrier(); if (FAST) data[0] = tile[BIAS]; else data[1] = 0.0; }
