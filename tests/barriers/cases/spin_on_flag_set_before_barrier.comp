// expect: ok
// The write that ends the wait needs no barrier first.
#version 460
layout(local_size_x = 64) in;
shared uint go;

void main() {
    uint lane = gl_LocalInvocationIndex;
    if (lane == 0u) go = 0u;
    barrier();
    if (lane == 0u) atomicExchange(go, 1u);
    if (lane == 63u)
        while (atomicOr(go, 0u) == 0u) {}
    barrier();
}
