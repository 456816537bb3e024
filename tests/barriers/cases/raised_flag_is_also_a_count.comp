// expect: racy-exit
// The store keeps the outcome of the first test, but not the loop's bound.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint flag;

void main() {
    uint x = gl_GlobalInvocationID.x;
    flag = 0u;
    barrier();
    if (data[x] > 0u) atomicOr(flag, 1u);
    barrier();
    uint rounds = flag;
    if (rounds != 0u) {
        flag = 2u;
        for (uint i = 0u; i < rounds; ++i) barrier(); // <- barrier
    }
}
