// passes: inline
// has 0: OpFunctionCall
// has 0: OpPhi
// has 1: OpSwitch
// has 1: OpReturn
#version 450
layout(binding = 0) buffer Data { uint data[]; };
uint firstZero() {
    for (uint i = 0; i < 8; ++i)
        if (data[i] == 0) return i;
    return 8;
}
void main() { data[8] = firstZero(); }
