// The message's type is no argument of the function that wraps the abort.
// flags: -O vulkan1.3
// has 1: OpFunctionCall
// has 1: OpAbortKHR %abort
#version 460
#extension GL_EXT_abort : require
layout(binding=0) buffer B { uint d[]; };
void next(inout uint i) { if (d[i] == 0) abortEXT("bad %u", i); ++i; }
void main() { for (uint i = 0; i < 4; next(i)) d[i+8] = 1; }
