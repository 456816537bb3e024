// expect: uninitialized-local
// Only alpha has a value. Both additions and the product that follows have one cause.
#version 460
layout(push_constant) uniform Params { int lights; };
layout(location = 0) in vec3 normal;
layout(location = 0) out vec4 colour;

void main() {
    vec4 lit;
    lit.a = 1.0;
    for (int i = 0; i < lights; ++i) {
        if (normal[i % 3] > 0.0) lit.rgb += normal; // <- here
        else lit.rgb += 0.1; // <- here
    }
    colour = vec4(lit.rgb * 0.5, lit.a);
}
