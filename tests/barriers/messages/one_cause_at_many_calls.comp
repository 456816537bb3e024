// One return endangers two barriers at three call sites.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; uint rounds; };
shared float tile[64];

void exchange(uint lane) {
    if (lane >= count) return;
    barrier();
    tile[lane] += 1.0;
    barrier();
}

void main() {
    uint lid = gl_LocalInvocationID.x;
    exchange(lid);
    exchange(lid + 1u);
    for (uint i = 0u; i < rounds; i++) exchange(lid + i);
}
