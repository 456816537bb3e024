// expect: missing-non-uniform
// A subgroup can hold vertices of several instances.
#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) readonly buffer Mesh { vec4 positions[]; } meshes[];

void main() {
    gl_Position = meshes[gl_InstanceIndex].positions[gl_VertexIndex]; // <- here
}
