#version 450
layout(set = 70, binding = 70000) buffer Data { uint value; };
void main() { value = 1; }
