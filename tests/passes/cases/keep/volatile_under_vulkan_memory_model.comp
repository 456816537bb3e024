// There it is an operand of each access.
// flags: -O vulkan1.2
// has 3: OpLoad
// has 3: OpStore
#version 460
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(binding = 0) volatile buffer Data { int data[]; };
void main() { int a = data[0]; int unused = data[0]; data[1] = a + data[0]; data[2] = 1; data[2] = 2; }
