// The sum rounds toward zero on the device, so it isn't folded.
// flags: -O
// has 1: OpFAdd
#version 460
#extension GL_EXT_spirv_intrinsics : require
layout(binding = 0) buffer Data { float data[]; };
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4468], 4463, 32);
void main() { float a = 1.0, b = 0.1; data[0] = a + b; }
