// expect: ok
// A continue goes to the loop's step, so all pass the barrier there.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void advance(inout uint i) {
    barrier();
    i++;
}

void main() {
    uint gid = gl_GlobalInvocationID.x;
    for (uint i = 0u; i < rounds; advance(i)) {
        if (gid >= count) continue;
        data[gid] += 1.0;
    }
}
