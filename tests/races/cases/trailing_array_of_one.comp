// expect: ok
// A last member of length 1 stands for an array of any length.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer B0 { float src[]; };
layout(binding=4) buffer U { uint n; float v[1]; };
void main() {
  uint g = gl_GlobalInvocationID.x;
  v[g] = src[g];
}
