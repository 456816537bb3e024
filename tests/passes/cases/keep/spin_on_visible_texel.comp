#version 450
// Under Vulkan's memory model the read itself says that it sees others' writes.
// flags: -O
// has 1: OpLoopMerge
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(binding = 0, r32ui) devicecoherent uniform uimage2D flag;
void main() { while (imageLoad(flag, ivec2(0)).x == 0u) {} }
