// expect: missing-non-uniform
// After the loop the subgroup is together again, and each invocation has the index of the turn in which it left.
#version 460
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(binding = 0) uniform sampler2D textures[];
layout(location = 0) in vec2 uv;
layout(location = 1) flat in uint material;
layout(location = 0) out vec4 colour;

void main() {
    uint current;
    for (;;) {
        current = subgroupBroadcastFirst(material);
        if (current == material) break;
    }
    colour = textureLod(textures[current], uv, 0.0); // <- here
}
