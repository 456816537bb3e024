#version 450
// c = a × b for square matrices, a tile at a time.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
shared float tileA[16][16], tileB[16][16];

void main() {
    uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
    uint column = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
    uint n = gl_NumWorkGroups.x * 16;
    float sum = 0;
    for (uint first = 0; first < n; first += 16) {
        tileA[y][x] = a[row * n + first + x];
        tileB[y][x] = b[(first + y) * n + column];
        barrier();
        for (uint k = 0; k < 16; ++k) sum += tileA[y][k] * tileB[k][x];
        barrier();
    }
    c[row * n + column] = sum;
}
