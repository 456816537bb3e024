// expect: racy-exit
// Even with one workgroup, barrier() alone doesn't order a buffer.
// flags: --assume-one-workgroup
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 1) coherent buffer Counter { uint pending; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    if (data[lid] < 0.0) atomicAdd(pending, 1u);
    barrier();
    if (pending == 0u) return;
    barrier(); // <- barrier
}
