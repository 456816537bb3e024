// expect: ok
// The draw's number is the same for all, the other indices are marked, and an index within a buffer needs no mark.
#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) readonly buffer Mesh { vec4 positions[]; } meshes[];
layout(binding = 1) buffer Uses { uint count; } uses[];

void main() {
    gl_Position = meshes[gl_DrawID].positions[gl_VertexIndex] + meshes[nonuniformEXT(gl_InstanceIndex)].positions[0];
    atomicAdd(uses[nonuniformEXT(gl_InstanceIndex)].count, 1u);
}
