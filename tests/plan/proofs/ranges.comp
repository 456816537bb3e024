#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 16, local_size_y = 4) in;
layout(constant_id = 0) const uint count = 8;
layout(binding = 0) readonly buffer In { uint a[64], other[4], open[]; };
layout(binding = 1) buffer Out { uint total; };
layout(binding = 2) readonly buffer Sized { uint sized[count]; };
layout(push_constant) uniform Push { uint n; int s; uvec2 size; } p;
shared uint changing;

uint at(uint i) {
    return a[i]; // proved: index-in-range
}

void main() {
    uint n = p.n, sum = 0;
    int s = p.s;
    uvec2 id = gl_LocalInvocationID.xy;

    sum += a[n]; // open: index-in-range
    sum += a[n & 63] + a[n % 64] + a[min(n, 63)] + a[n >> 26] + at(n % 8); // proved: index-in-range
    sum += a[n & 64]; // open: index-in-range
    sum += a[min(n, 64)]; // open: index-in-range
    sum += a[min(s, 63)]; // open: index-in-range
    sum += a[s % 64]; // open: index-in-range
    sum += a[clamp(s, 0, 63)] + a[uint8_t(n) / 4] + a[n < 64 ? n : 0]; // proved: index-in-range
    sum += a[abs(s) % 64]; // open: index-in-range
    sum += a[id.y * 16 + id.x] + a[gl_LocalInvocationIndex] + a[gl_SubgroupID]; // proved: index-in-range
    sum += a[id.y * 16 + id.x + 1]; // open: index-in-range
    sum += a[id.x - 1]; // open: index-in-range

    if (id.x > 0) sum += a[gl_LocalInvocationID.x - 1]; // proved: index-in-range
    if (p.n + 1 < 64) sum += a[p.n + 1]; // proved: index-in-range
    if (n <= 64) sum += a[n]; // open: index-in-range
    if (s < 64) sum += a[s]; // open: index-in-range
    if (s >= 0 && p.s + 0 < 64) sum += a[s]; // proved: index-in-range
    if (!(s < 0 || other[0] == 1 || s > 63)) sum += a[s]; // proved: index-in-range
    if (s >= 0 || other[0] == 1 && s < 64) sum += a[s]; // open: index-in-range
    if (all(lessThan(p.size, uvec2(8)))) sum += a[p.size.y * 8 + p.size.x]; // proved: index-in-range
    if (other[1] < 64) sum += a[other[1]]; // proved: index-in-range
    if (changing < 64) sum += a[changing]; // open: index-in-range
    switch (n) {
    case 3: case 63: sum += a[n]; break; // proved: index-in-range
    default: sum += a[n]; // open: index-in-range
    }

    for (uint i = 0; i < 64; ++i) sum += a[i]; // proved: index-in-range
    for (uint i = 0; i <= 64; ++i) sum += a[i]; // open: index-in-range
    for (int i = 63; i >= 0; --i) sum += a[i]; // proved: index-in-range
    for (int i = 0; i < s; ++i) sum += a[i % 64]; // proved: index-in-range
    for (int i = 0; i < 8; ++i) for (int j = i; j < 8; ++j) sum += a[i * 8 + j]; // proved: index-in-range multiply-in-range
    for (uint half_ = 32; half_ > 0; half_ >>= 1) if (n < half_) sum += a[n + half_]; // proved: index-in-range
    { int i = 0; do sum += a[i]; while (++i < 64); } // proved: index-in-range
    for (uint i = 0, j = 0; i < 64; ++i, j += 2) sum += a[j]; // open: index-in-range

    sum += open[0]; // open: index-in-range
    if (n < open.length()) sum += open[n] + open[n / 2]; // proved: index-in-range
    for (int i = 0; i < open.length(); ++i) sum += open[i]; // proved: index-in-range
    if (n <= open.length()) sum += open[n]; // open: index-in-range
    if (s < open.length()) sum += open[s]; // open: index-in-range
    for (uint i = 0; i < count; ++i) sum += sized[i]; // proved: index-in-range open: specialization-input
    sum += sized[0]; // proved: index-in-range
    for (uint h = count / 2; h > 0; h >>= 1) if (n < h) sum += sized[n + h]; // proved: index-in-range
    for (int h = int(count) / 2; h > 0; h /= 2) if (n < h) sum += sized[n + h]; // proved: index-in-range
    for (uint h = count / 2; h > 0; h >>= 1) if (n <= h) sum += sized[n + h]; // open: index-in-range
    for (uint h = count; h > 0; h >>= 1) if (n < h) sum += sized[n + h]; // open: index-in-range
    sum += sized[7]; // open: index-in-range

    sum += 1u << n; // open: shift-in-range
    sum += (1u << (n & 31)) + uint(1ul << (n & 63)) + (n >> id.x); // proved: shift-in-range
    sum += uint(1us << (n & 31)); // open: shift-in-range
    sum += (uvec2(n) << (p.size & uvec2(31, 32))).x; // open: shift-in-range

    sum += 7 / n; // open: non-zero-divisor
    sum += 7 / (n | 1) + 7 % max(n, 1) + n / (id.x + 1) + n / gl_SubgroupSize; // proved: non-zero-divisor
    if (p.n != 0) sum += 7 / p.n; // proved: non-zero-divisor
    sum += 7 / (n + 1); // open: non-zero-divisor
    if (s != 0) sum += int(n) / s; // open: non-zero-divisor
    if (s != 0) sum += 100 / s; // proved: non-zero-divisor

    sum += s * 3; // open: multiply-in-range
    sum += (s >> 16) * (s >> 17) + n * n; // proved: multiply-in-range

    if (n >= 64) return;
    sum += a[n]; // proved: index-in-range
    atomicAdd(total, sum); // open: persistent-state
}
