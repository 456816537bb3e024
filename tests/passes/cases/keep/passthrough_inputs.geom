#version 450
// The inputs reach the rasterizer, though nothing loads them.
// flags: -O
// has 2: OpVariable %_ptr_Input
#extension GL_NV_geometry_shader_passthrough : require
layout(triangles) in;
layout(passthrough) in gl_PerVertex { vec4 gl_Position; } gl_in[];
layout(location = 0, passthrough) in vec4 colour[];
void main() { gl_Layer = 1; }
