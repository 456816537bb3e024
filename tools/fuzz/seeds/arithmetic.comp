#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const uint n = 3;
struct Item { vec3 at; float16_t weight; uint8_t kind[2]; };
layout(binding = 0) buffer Data { layout(row_major) mat3 m; dmat2 d; Item items[]; };
layout(binding = 1) buffer Words { uint words[]; } tables[2];
shared Item kept[n * 2 + 1];

float split(float x, out int exponent) {
    float whole;
    if (x < 0) return modf(x, whole) + whole;
    return frexp(x, exponent);
}

void main() {
    uint lane = gl_LocalInvocationIndex, u = tables[lane].words[lane], high, low;
    Item item = items[u], local[n];
    local[u] = item;
    kept[lane] = local[1];
    barrier();
    vec3 v = refract(normalize(inverse(m) * item.at), cross(kept[u].at, m[u]), determinant(transpose(m) * m));
    int exponent;
    v[u] = ldexp(split(v.x, exponent), exponent) + float(d[u][1]) + unpackSnorm4x8(packHalf2x16(v.yz))[u];
    umulExtended(u, uint(v.x), high, low);
    switch (u) {
    case 0: low = bitfieldInsert(low, high, int(u), 3) / u;
    case 5: low += pack32(u8vec4(item.kind[u])) % n; break;
    default: low = uint(int16_t(u) >> u) + items.length();
    }
    items[lane] = Item(smoothstep(v, pow(v, v), mod(v, 2)), float16_t(low), item.kind);
}
