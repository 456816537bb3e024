// expect: divergent-barrier
// One invocation waits for a write that comes after the barrier that it keeps the others at.
#version 460
layout(local_size_x = 64) in;
shared uint go;

void main() {
    uint lane = gl_LocalInvocationIndex;
    if (lane == 0u) go = 0u;
    barrier();
    if (lane == 1u)
        while (atomicOr(go, 0u) == 0u) {}
    barrier(); // <- barrier
    if (lane == 0u) atomicExchange(go, 1u);
}
