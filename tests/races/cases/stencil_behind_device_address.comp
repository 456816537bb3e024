// expect: data-race
// A stencil in place behind one device address.
#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference) buffer R { float v[]; }; layout(push_constant) uniform P { R a; };
void main() {
  uint g = gl_GlobalInvocationID.x;
  R p = a; p.v[g] = p.v[g + 1] + 1.0; // <- here
}
