// expect: divergent-barrier
// Only a write from outside can end the loop.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Control { uint cancel; };

void main() {
    while (cancel == 0u) barrier(); // <- barrier
}
