// expect: divergent-barrier
// Without a value, a variable may hold another one in each invocation.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint steps;
    if (count > 0u) steps = rounds;
    for (uint i = 0u; i < steps; i++) {
        barrier(); // <- barrier
    }
}
