// expect: divergent-barrier
// Each invocation keeps what it stored in its own last lap.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint n, k; };

void main() {
    uint laps[4] = uint[4](0, 0, 0, 0);
    uint i = 0;
    do laps[k] = i++;
    while (i <= gl_LocalInvocationIndex);
    if (laps[0] == 0) barrier(); // <- barrier
}
