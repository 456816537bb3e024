#version 450
uniform Uniforms { float weight; vec3 tint; };
buffer Storage { vec4 last; };
uniform texture2D picture;
uniform sampler state;
layout(rgba8) uniform image2D target;
in vec2 uv;
out vec4 colour;
void main() {
    colour = max(texture(sampler2D(picture, state), uv), last) * weight * vec4(tint, 1);
    imageStore(target, ivec2(uv), colour);
    if (uv.x > 1) discard;
}
