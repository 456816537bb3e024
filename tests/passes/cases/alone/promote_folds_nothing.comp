// passes: promote
// has 1: OpPhi
// has 1: OpIAdd %uint %uint_2 %uint_3
// has 1: OpStore
#version 450
layout(binding = 0) buffer Data { uint data[]; };
void main() {
    uint x = 2;
    if (data[0] != 0) x = x + 3;
    data[1] = x;
}
