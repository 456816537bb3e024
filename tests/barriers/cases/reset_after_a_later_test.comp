// expect: ok
// The test comes some blocks after the load. The reset still stores what was there.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; };
layout(binding = 0) buffer Data { uint data[]; };
shared uint flag;

void main() {
    uint x = gl_GlobalInvocationID.x;
    for (uint round = 0u; round < count; ++round) {
        flag = 0u;
        barrier();
        if (data[x] > round) atomicAdd(flag, 1u);
        barrier();
        uint wanted = flag;
        if (x == 3u) data[x] = 2u;
        if (wanted > 0u) barrier();
    }
}
