// flags: -O
// The copy that passing the array makes is gone.
// has 0: OpVariable %_ptr_Function
// has 0: OpCompositeExtract
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) uniform Table { vec4 rows[200]; };
layout(binding = 1) buffer Result { vec4 result[]; };
vec4 pick(vec4 from[200], uint i) { return from[i]; }
void main() { result[gl_LocalInvocationIndex] = pick(rows, gl_LocalInvocationIndex); }
