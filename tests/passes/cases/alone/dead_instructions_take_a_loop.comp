// passes: dead-instructions
// has 0: OpLoopMerge
// has 1: OpStore
#version 450
layout(binding = 0) buffer Data { uint data[]; };
void main() {
    uint sum = 0;
    for (uint i = 0; i < 8; ++i) sum += data[i];
    data[0] = 1;
}
