// expect: ok
// The tile's coordinates are the global id over the group's size, as signed vectors.
#version 460
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 2) readonly buffer Table { uint table[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared float tile[64];

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy) / ivec2(gl_WorkGroupSize.xy);
    if (table[at.y * int(count) + at.x] == 0u) return;
    tile[gl_LocalInvocationIndex] = data[gl_GlobalInvocationID.x];
    barrier();
    data[gl_GlobalInvocationID.x] = tile[0];
}
