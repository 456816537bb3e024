// expect: ok
// Tickets alternate between two slots, so one barrier a round is enough.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 1) buffer Keys { uint keys[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared uint ticket[2];

void main() {
    uint lid = gl_LocalInvocationID.x;
    for (uint turn = 0u;; turn++) {
        if (lid == 0u) ticket[turn & 1u] = atomicAdd(keys[0], 1u);
        barrier();
        uint job = ticket[turn & 1u];
        if (job >= count) break;
        data[job * 64u + lid] *= 2.0;
    }
}
