// flags: -O
// The reduction and the loop around a loop are left to the driver. The last is unrolled, since that frees its array.
// has 2: Unroll
// has 0: OpVariable %_ptr_Function
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { uint n; uint data[]; };
void main() {
    [[unroll]] for (uint s = 4; s > 0; s >>= 1) data[s] += data[2 * s];
    [[unroll]] for (uint i = 0; i < 2; ++i)
        for (uint j = 0; j < n; ++j) data[j] += i;
    uint parts[3];
    [[unroll]] for (uint s = 2; s > 0; s >>= 1) parts[s] = data[s];
    data[0] = parts[1] * parts[2];
}
