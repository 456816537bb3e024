#version 450
layout(local_size_x = 8, local_size_y = 4) in;
layout(constant_id = 0) const uint extra = 3;
layout(push_constant) uniform Push { uint offset, width; } p;
layout(binding = 0) buffer Out { uint perGroup[64], grid[4096], image[4096], local[32], input_[32]; };
shared uint a[256], b[4][8], flag, neverEmpty[(extra & 7) + 1];

void main() {
    uint i = gl_LocalInvocationIndex;
    uvec2 id = gl_LocalInvocationID.xy, at = gl_GlobalInvocationID.xy;

    a[i] = input_[i]; // proved: unique-store-index
    a[i + 32] = i; // proved: unique-store-index
    b[id.y][id.x] = i; // proved: unique-store-index
    if (i == 0) flag = i; // proved: unique-store-index
    if (i == 1) neverEmpty[0] = i; // proved: specialization-input
    barrier();
    a[id.x * 4 + id.y] = i; // proved: unique-store-index
    barrier();
    a[id.x * 3 + id.y] = i; // open: unique-store-index
    barrier();
    a[id.x] = i; // open: unique-store-index
    barrier();
    if (id.y == 0) a[id.x] = i; // proved: unique-store-index
    barrier();
    a[i] = i; // open: unique-store-index
    a[i + 1] = i; // open: unique-store-index
    barrier();
    for (uint k = 0; k < 4; ++k) a[i * 4 + k] = k; // proved: unique-store-index
    barrier();
    for (uint k = 0; k < 5; ++k) a[i * 4 + k] = k; // open: unique-store-index
    barrier();
    for (uint k = i; k < 256; k += 32) a[k] = k; // proved: unique-store-index
    barrier();
    for (uint k = i; k < 256; k += 16) a[k] = k; // open: unique-store-index
    barrier();
    flag = i; // open: unique-store-index

    local[i] = i; // open: unique-store-index
    if (at.x < 64 && at.y < 64) grid[at.y * 64 + at.x] = i; // proved: unique-store-index
    if (at.x < p.width) image[p.offset + at.y * p.width + at.x] = i; // proved: unique-store-index open: index-in-range
    if (a[0] + b[0][0] + flag + neverEmpty[0] == 9) return;
    if (i == 0) perGroup[gl_WorkGroupID.x & 63] = local[0]; // open: unique-store-index persistent-state
}
