// expect: ok
// Whoever stores 2 has seen a flag that wasn't 0, and it stays so.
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
    if (flag != 0u) {
        flag = 2u;
        barrier();
    }
}
