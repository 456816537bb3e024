const float PI = 3.14159265;

struct Light {
    mat4 toShadowMap;
    vec4 positionAndRange;
    vec4 colour;
};

struct Surface {
    vec3 position;
    vec3 normal;
    vec3 albedo;
    float roughness;
    float metalness;
};

float distribution(float normalDotHalf, float roughness) {
    float squared = roughness * roughness * roughness * roughness;
    float spread = normalDotHalf * normalDotHalf * (squared - 1.0) + 1.0;
    return squared / (PI * spread * spread);
}

float masking(float cosine, float roughness) {
    float k = (roughness + 1.0) * (roughness + 1.0) / 8.0;
    return cosine / (cosine * (1.0 - k) + k);
}

vec3 fresnel(float cosine, vec3 headOn) { return headOn + (1.0 - headOn) * pow(1.0 - cosine, 5.0); }

vec3 reflectance(Surface surface, vec3 toEye, vec3 toLight) {
    float lit = dot(surface.normal, toLight);
    if (lit <= 0.0) return vec3(0.0);
    float seen = max(dot(surface.normal, toEye), 1e-4);
    vec3 halfway = normalize(toEye + toLight);
    vec3 reflected = fresnel(max(dot(halfway, toEye), 0.0), mix(vec3(0.04), surface.albedo, surface.metalness));
    float lobe = distribution(max(dot(surface.normal, halfway), 0.0), surface.roughness) *
                 masking(seen, surface.roughness) * masking(lit, surface.roughness) / (4.0 * seen * lit);
    return ((1.0 - reflected) * (1.0 - surface.metalness) * surface.albedo / PI + reflected * lobe) * lit;
}

float falloff(float distance, float range) {
    if (distance >= range) return 0.0;
    float window = 1.0 - pow(distance / range, 4.0);
    return window * window / (distance * distance + 1.0);
}

vec3 toneMap(vec3 colour) {
    return clamp(colour * (2.51 * colour + 0.03) / (colour * (2.43 * colour + 0.59) + 0.14), 0.0, 1.0);
}
