#version 450
void main() { undeclared = 1; }
