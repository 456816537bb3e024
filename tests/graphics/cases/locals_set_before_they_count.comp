// expect: ok
// Each variable looks unset somewhere, but none is when arithmetic that matters uses it.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };

void split(float value, out float whole, out float rest) { rest = modf(value, whole); }

void main() {
    uint first = 8u * gl_GlobalInvocationID.x, word;
    float previous, best, whole, rest, cleared[4];
    for (uint i = 0u; i < 4u; ++i) cleared[i] = 0.0;
    for (uint i = 0u; i < 8u; ++i) {
        float value = data[first + i];
        if (i > 0u) cleared[i % 4u] += value - previous;
        best = i == 0u ? value : max(best, value);
        previous = value;
    }
    split(best, whole, rest);
    vec4 colour;
    colour.rgb = vec3(whole, rest, cleared[first % 4u]);
    colour *= 2.0;
    word = (word & 0xFFFF0000u) | uint(colour.r);
    word = bitfieldInsert(word, uint(colour.g), 16, 16);
    data[first] = colour.b + float(word);
}
