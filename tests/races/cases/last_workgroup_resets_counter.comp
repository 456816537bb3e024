// expect: ok
// The host's count is that of the workgroups, so only one of them resets the counter, after all have drawn from it.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint groups; };
layout(binding = 0) coherent buffer State { uint done; uint marks[]; };

void main() {
    if (gl_LocalInvocationIndex != 0u) return;
    marks[gl_WorkGroupID.x] = 1u;
    memoryBarrierBuffer();
    if (atomicAdd(done, 1u) == groups - 1u) {
        memoryBarrierBuffer();
        done = 0u;
    }
}
