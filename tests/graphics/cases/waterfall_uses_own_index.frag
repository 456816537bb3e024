// expect: ok
// Within the branch, each invocation's own index equals the one that was broadcast.
#version 460
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(binding = 0) uniform sampler2D textures[];
layout(location = 0) in vec2 uv;
layout(location = 1) flat in uint material;
layout(location = 0) out vec4 colour;

void main() {
    for (;;) {
        if (material == subgroupBroadcastFirst(material)) {
            colour = textureLod(textures[2u * material + 1u], uv, 0.0);
            break;
        }
    }
}
