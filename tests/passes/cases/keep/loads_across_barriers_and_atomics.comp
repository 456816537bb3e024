// Another invocation may write at each.
// flags: -O
// has 3: OpLoad %int %flag
#version 460
layout(binding = 0) buffer Data { int data[]; };
shared int flag;
shared int count;
void main() { int a = flag; barrier(); a += flag; atomicAdd(count, 1); data[0] = a + flag; }
