// expect: divergent-barrier
// Neither test holds for 8.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; };

void main() {
    uint rounds;
    if (count > 8u) rounds = 2u;
    if (count < 8u) rounds = 3u;
    for (uint i = 0u; i < rounds; ++i) barrier(); // <- barrier
}
