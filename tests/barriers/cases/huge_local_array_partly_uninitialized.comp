// expect: divergent-barrier
// Following each of the 16 million elements would not end.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint n, k; };

void main() {
    uint cube[256][256][256];
    cube[0][0][0] = 1;
    cube[k][0][0] = 1;
    cube[k][k][0] = 1;
    cube[k][0][k] = 1;
    cube[0][k][k] = 1;
    if (cube[n][n][n] == 0) barrier(); // <- barrier
}
