// flags: -O
// The first three are decided by single bits, and the mask of the fourth clears none. The last two need their masks.
// has 2: OpBitwiseAnd
// has 1: OpULessThan
// has 0: OpINotEqual
// has 0: OpIEqual
#version 450
layout(binding = 0) uniform In { uint flags; };
layout(binding = 1) buffer Out { uint result[]; };
void main() {
    result[0] = ((flags | 12u) & 4u) != 0u ? 7u : 9u;
    result[1] = (flags & 7u) < 8u ? 7u : 9u;
    result[2] = (flags << 2) == 5u ? 7u : 9u;
    result[3] = (flags >> 28) & 15u;
    result[4] = (flags >> 27) & 15u;
    result[5] = (flags & 7u) < 7u ? 7u : 9u;
}
