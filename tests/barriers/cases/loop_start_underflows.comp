// expect: divergent-barrier
// The minimum hides a difference, which may be just below 2^32.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform P { uint first; uint radius; uint last; };
layout(binding = 0) buffer B { uint laps[64]; };
void main() {
    uint lid = gl_LocalInvocationIndex, n = 0;
    uint start = min(first - radius, 0xFFFFFFFFu);   // "negative" at the image's left edge
    for (uint i = start + lid; i < last + lid; i++) {
        barrier(); // <- barrier
        n++;
    }
    laps[lid] = n;
}
