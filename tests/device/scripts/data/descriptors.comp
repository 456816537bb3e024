#version 450
layout(binding = 0) buffer Pair { int value; } pair[2];
layout(binding = 1) buffer Window { int window[]; };
layout(binding = 2) uniform samplerBuffer texels;
layout(binding = 3, r32i) uniform iimage3D volume;
layout(binding = 4) uniform texture2D strip;
layout(binding = 5) uniform sampler samplers[2];
layout(binding = 6) buffer Result { float result[]; };

void main() {
    pair[1].value = pair[0].value + 1;
    window[0] = window.length();
    imageStore(volume, ivec3(1, 0, 1), imageLoad(volume, ivec3(0, 1, 0)) * 10);
    result[0] = texelFetch(texels, 1).g;
    result[1] = textureLod(sampler2D(strip, samplers[0]), vec2(0.5), 0).r;
    result[2] = textureLod(sampler2D(strip, samplers[1]), vec2(2.0), 0).a;
}
