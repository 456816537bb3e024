// expect: divergent-barrier
// The two tests look alike, but the flag changes between them.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; uint rounds; };
shared uint flag;

void main() {
    uint lid = gl_LocalInvocationID.x;
    if (lid == 0u) flag = 0u;
    barrier();
    uint steps = rounds;
    if (flag == 0u) steps = lid;
    barrier();
    if (lid == 0u) flag = 1u;
    barrier();
    if (flag != 0u)
        for (uint i = 0u; i < steps; i++) barrier(); // <- barrier
}
