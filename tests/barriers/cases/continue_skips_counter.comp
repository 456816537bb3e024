// expect: divergent-barrier
// Those that continue don't count the iteration.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    uint done = 0u;
    while (done < rounds) {
        barrier(); // <- barrier
        if (data[gid] < 0.0) { data[gid] += 1.0; continue; }
        done++;
    }
}
