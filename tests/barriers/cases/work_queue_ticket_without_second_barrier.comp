// expect: racy-exit
// The next ticket overwrites this one before all have read it.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 1) buffer Keys { uint keys[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared uint flag;

void main() {
    uint lid = gl_LocalInvocationID.x;
    while (true) {
        if (lid == 0u) flag = atomicAdd(keys[0], 1u);
        barrier(); // <- barrier
        uint job = flag;
        if (job >= count) break;
        data[job * 64u + lid] *= 2.0;
    }
}
