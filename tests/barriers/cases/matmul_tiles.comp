// expect: ok
// Whole tiles outside the matrix return; the edge is guarded per element.
#version 460
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 1) buffer Keys { uint keys[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared float tile[64];

void main() {
    uvec2 local = gl_LocalInvocationID.xy;
    uvec2 corner = gl_GlobalInvocationID.xy - local;
    if (any(greaterThanEqual(corner, uvec2(count)))) return;
    float sum = 0.0;
    for (uint k = 0u; k < (count + 7u) / 8u; k++) {
        uvec2 from = uvec2(k * 8u, corner.y) + local;
        tile[gl_LocalInvocationIndex] = from.x < count ? data[from.y * count + from.x] : 0.0;
        barrier();
        for (uint i = 0u; i < 8u; i++) sum += tile[local.y * 8u + i];
        barrier();
    }
    keys[gl_GlobalInvocationID.y * count + gl_GlobalInvocationID.x] = uint(sum);
}
