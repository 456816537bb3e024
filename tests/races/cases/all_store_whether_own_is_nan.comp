// expect: data-race
// The stores differ when one element is NaN.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer B0 { float src[]; };
layout(binding = 3) buffer B3 { uint uo[]; };
shared bool bad;
void main() {
  uint g = gl_GlobalInvocationID.x;
  bad = isnan(src[g]); // <- here
  barrier(); uo[g] = uint(bad);
}
