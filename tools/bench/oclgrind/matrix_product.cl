// c = a × b for square matrices, a tile at a time.
kernel void matrix_product(global const float* a, global const float* b, global float* c) {
    local float tileA[16][16], tileB[16][16];
    uint x = get_local_id(0), y = get_local_id(1);
    uint column = get_global_id(0), row = get_global_id(1);
    uint n = get_num_groups(0) * 16;
    float sum = 0;
    for (uint first = 0; first < n; first += 16) {
        tileA[y][x] = a[row * n + first + x];
        tileB[y][x] = b[(first + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < 16; ++k) sum += tileA[y][k] * tileB[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}
