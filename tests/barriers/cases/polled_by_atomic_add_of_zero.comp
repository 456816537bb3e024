// expect: divergent-barrier
// Adding zero is a load, and this one waits for the host.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0)  buffer Control { uint cancel; };

void main() {
    while (atomicAdd(cancel, 0u) == 0u) barrier(); // <- barrier
}
