#version 450
#extension GL_EXT_debug_printf : require
layout(binding = 0) buffer Data { uint value; };
void main() { debugPrintfEXT("%u", value); value = 7; }
