// The nest that asks for it is unrolled and its array promoted; the long loop and the plain one stay.
// flags: -O
// has 2: OpLoopMerge
// has 0: OpVariable %_ptr_Function
#version 460
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { int data[]; };
void main() {
    int sums[2] = int[2](0, 0);
    [[unroll]] for (int i = 0; i < 2; ++i) [[unroll]] for (int j = 0; j <= i; ++j) sums[i] += data[j];
    [[unroll]] for (int i = 0; i < 1000; ++i) data[i] = sums[0];
    for (int i = 0; i < 2; ++i) data[i] = sums[1];
}
