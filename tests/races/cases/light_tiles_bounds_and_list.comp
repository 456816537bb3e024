// expect: ok
// Depth bounds and list slots come from atomics, with a barrier between the phases.
#version 460
layout(local_size_x = 16, local_size_y = 16) in;
const uint MAX_LIGHTS = 63u;
struct Light { vec4 sphere; vec4 rect; };
layout(binding = 0) uniform sampler2D linearDepth;
layout(binding = 1) readonly buffer Lights { Light lights[]; };
layout(binding = 2) writeonly buffer Tiles { uint tileData[]; };
layout(push_constant) uniform P { uint lightCount; } p;
shared uint nearBits, farBits, listed;
shared uint list[MAX_LIGHTS];

bool overlaps(vec4 rect, vec2 lo, vec2 hi) {
    return all(lessThanEqual(rect.xy, hi)) && all(greaterThanEqual(rect.zw, lo));
}

void main() {
    uint lid = gl_LocalInvocationIndex;
    if (lid == 0u) {
        nearBits = 0x7f7fffffu;
        farBits = 0u;
        listed = 0u;
    }
    barrier();
    ivec2 pixel = min(ivec2(gl_GlobalInvocationID.xy), textureSize(linearDepth, 0) - 1);
    uint bits = floatBitsToUint(texelFetch(linearDepth, pixel, 0).r);
    atomicMin(nearBits, bits);
    atomicMax(farBits, bits);
    barrier();
    float zNear = uintBitsToFloat(nearBits);
    float zFar = uintBitsToFloat(farBits);
    vec2 lo = vec2(gl_WorkGroupID.xy * 16u);
    for (uint i = lid; i < p.lightCount; i += 256u) {
        vec4 s = lights[i].sphere;
        if (s.z - s.w > zFar || s.z + s.w < zNear) continue;
        if (!overlaps(lights[i].rect, lo, lo + 16.0)) continue;
        uint slot = atomicAdd(listed, 1u);
        if (slot < MAX_LIGHTS) list[slot] = i;
    }
    barrier();
    uint n = min(listed, MAX_LIGHTS);
    uint base = (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x) * (MAX_LIGHTS + 1u);
    if (lid == 0u) tileData[base] = n;
    if (lid < n) tileData[base + 1u + lid] = list[lid];
}
