// flags: -O
// Only `same` holds nothing but its original's elements, each at its own index.
// has 0: %same
// has 3: OpVariable %_ptr_Function
#version 450
layout(binding = 0) uniform Table { vec4 rows[8]; vec4 others[8]; vec4 few[4]; uint n; };
layout(binding = 1) buffer Result { vec4 result[]; };
void main() {
    vec4 same[8], shifted[8], mixed[8], longer[8];
    for (uint i = 0; i < n; ++i) {
        same[i] = rows[i];
        shifted[i] = rows[i + 1];
        mixed[i] = rows[i];
        longer[i] = few[i];
    }
    mixed[2] = others[2];
    result[0] = same[n] + shifted[n] + mixed[n] + longer[n];
}
