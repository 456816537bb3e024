// passes: promote propagate
// has 0: OpBranchConditional
// has 1: OpIMul
// has 1: %uint_5
#version 450
layout(binding = 0) buffer Data { uint data[]; };
void main() {
    uint x = 2, unused = data[0] * 7;
    if (x < 3) x = x + 3;
    data[1] = x;
}
