// flags: -O
// has 1: OpLoopMerge
#version 450
layout(binding = 0) coherent buffer Data { uint flag; uint result; };
void main() {
    while (flag == 0u) {}
    result = 1u;
}
