// expect: divergent-barrier
// Other groups raise the counter between two invocations' loads.
#version 460
layout(local_size_x = 64) in;
layout(binding = 1) coherent buffer Counter { uint finished; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    if (lid == 0u) atomicAdd(finished, 1u);
    memoryBarrierBuffer();
    barrier();
    if (finished != gl_NumWorkGroups.x) return;
    barrier(); // <- barrier
}
