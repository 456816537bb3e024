// Signed zeros count, so x + 0 and x * 1 stay.
// flags: -O
// has 1: OpFAdd
// has 1: OpFMul
#version 460
#extension GL_EXT_spirv_intrinsics : require
layout(binding = 0) buffer Data { float data[]; };
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4466], 4461, 32);
void main() { float zero = 0.0, one = 1.0; data[0] = (data[1] + zero) * one; }
