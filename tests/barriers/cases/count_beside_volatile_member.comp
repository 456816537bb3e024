// expect: ok
// Only the other member is volatile.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Control { uint count; volatile uint progress; };

void main() {
    for (uint i = 0u; i < count; ++i) barrier();
    progress = 1u;
}
