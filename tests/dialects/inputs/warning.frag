#version 450
#extension GL_EXT_unheard_of : enable
void main() {}
