// Three constants fold through sizes and branches; the fourth stays.
// flags: -O 0=8 1=true 2=1.5
// has 1: SpecId
// has 0: OpBranchConditional
// has 1: %float_3
// has 1: %_ptr_Workgroup__arr_float_uint_16
#version 460
layout(binding = 0) buffer Data { float data[]; };
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const bool FAST = false;
layout(constant_id = 2) const float SCALE = 1.0;
layout(constant_id = 3) const int BIAS = 1;
shared float tile[gl_WorkGroupSize.x * 2];
void main() { tile[gl_LocalInvocationIndex] = SCALE * 2.0; barrier(); if (FAST) data[0] = tile[BIAS]; else data[1] = 0.0; }
