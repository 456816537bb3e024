// The validator rejects a negative constant index, even where it never runs.
// flags: -O
// has 0: %int_n1
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { int first; int data[]; };
void main() {
    [[unroll]] for (int i = 0; i < 2; ++i)
        if (i > first) data[i] = data[i - 1];
}
