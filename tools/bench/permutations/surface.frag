#version 450
#extension GL_GOOGLE_include_directive : require
#include "lighting.glsl"

layout(binding = 0) uniform Scene {
    vec4 eye;
    vec4 fog;
    Light lights[LIGHTS];
};
layout(binding = 1) uniform sampler2D albedoMap;
layout(binding = 2) uniform sampler2D finishMap;
layout(binding = 3) uniform sampler2D normalMap;
layout(binding = 4) uniform sampler2DArrayShadow shadowMaps;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec2 uv;
layout(location = 0) out vec4 colour;

vec3 shadingNormal() {
    vec3 up = normalize(normal);
#if NORMAL_MAP
    vec3 along = normalize(tangent.xyz - up * dot(up, tangent.xyz));
    up = normalize(mat3(along, cross(up, along) * tangent.w, up) * (texture(normalMap, uv).xyz * 2.0 - 1.0));
#endif
    return up;
}

float visibility(int light) {
#if SHADOW_TAPS
    vec4 projected = lights[light].toShadowMap * vec4(position, 1.0);
    vec3 at = projected.xyz / projected.w;
    if (any(greaterThan(abs(at), vec3(1.0)))) return 1.0;
    vec2 texel = 1.0 / vec2(textureSize(shadowMaps, 0).xy);
    float sum = 0.0;
    for (int y = 0; y < SHADOW_TAPS; ++y)
        for (int x = 0; x < SHADOW_TAPS; ++x)
            sum += texture(shadowMaps, vec4(at.xy * 0.5 + 0.5 + vec2(ivec2(x, y) - SHADOW_TAPS / 2) * texel, light, at.z));
    return sum / float(SHADOW_TAPS * SHADOW_TAPS);
#else
    return 1.0;
#endif
}

vec3 throughFog(vec3 radiance, float depth) {
    switch (FOG) {
    case 1: return mix(radiance, fog.rgb, clamp(depth * fog.a, 0.0, 1.0));
    case 2: return mix(fog.rgb, radiance, exp(-depth * fog.a));
    case 3: return mix(fog.rgb, radiance, exp(-depth * fog.a * exp(-position.y)));
    }
    return radiance;
}

void main() {
    vec4 albedo = texture(albedoMap, uv);
#if ALPHA_TEST
    if (albedo.a < 0.5) discard;
#endif
    vec2 finish = texture(finishMap, uv).xy;
    Surface surface = Surface(position, shadingNormal(), albedo.rgb, finish.x, finish.y);
    vec3 toEye = normalize(eye.xyz - position);
    vec3 radiance = 0.03 * albedo.rgb;
    for (int light = 0; light < LIGHTS; ++light) {
        vec3 offset = lights[light].positionAndRange.xyz - position;
        vec3 reflected = reflectance(surface, toEye, normalize(offset));
#if CLEAR_COAT
        reflected += reflectance(Surface(position, normalize(normal), vec3(0.0), 0.1, 0.0), toEye, normalize(offset));
#endif
        radiance += reflected * lights[light].colour.rgb * visibility(light) *
                    falloff(length(offset), lights[light].positionAndRange.w);
    }
    colour = vec4(toneMap(throughFog(radiance, distance(eye.xyz, position))), albedo.a);
}
