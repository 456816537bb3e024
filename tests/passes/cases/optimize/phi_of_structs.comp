// flags: -O
// Only the member that is used is loaded and chosen.
// has 0: OpCompositeConstruct
// has 1: OpPhi
// has 2: OpLoad
#version 450
struct Wide { uint a, b, c, d; };
layout(binding = 0) readonly buffer In { uint source[]; };
layout(binding = 1) buffer Out { uint result; };
Wide fetch() {
    if (source[0] == 0) return Wide(0, 0, 0, 0);
    return Wide(source[1], source[2], source[3], source[4]);
}
void main() { result = fetch().b; }
