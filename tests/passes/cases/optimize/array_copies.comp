// The lookups go to the uniform block and to an initialized variable.
// flags: -O vulkan1.2
// has 1: OpStore
// has 1: OpVariable %_ptr_Function
#version 460
layout(binding = 0) buffer Data { int data[]; };
layout(binding = 1) uniform Table { int table[4]; };
void main() { int copy[4] = table; const int primes[4] = int[4](2, 3, 5, 7); data[0] = copy[data[1]] + primes[data[2]]; }
