// expect: divergent-barrier
// The workgroup before writes the flag that this one waits for.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer B { uint ready[2]; uint laps[128]; };
void main() {
    uint g = gl_WorkGroupID.x, n = 0;
    if (g > 0)
        while (ready[g - 1] == 0) {   // written below, by workgroup g-1
            memoryBarrierBuffer(); barrier(); n++; // <- barrier
        }
    else
        for (uint i = 0; i < 30000; i++) atomicAdd(laps[0], 0);   // some work
    laps[gl_GlobalInvocationID.x] = n;
    memoryBarrierBuffer(); barrier();
    if (gl_LocalInvocationIndex == 0) ready[g] = 1;
}
