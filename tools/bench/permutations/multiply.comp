#version 450
// A tiled matrix product. Each invocation gives ROWS elements of one column.
layout(local_size_x = TILE, local_size_y = TILE / ROWS) in;

layout(push_constant) uniform Shape {
    uint height;
    uint width;
    uint depth;
    float scale;
};
layout(binding = 0) readonly buffer Weights { uint weights[]; };
layout(binding = 1) readonly buffer Inputs { float inputs[]; };
layout(binding = 2) readonly buffer Biases { float biases[]; };
layout(binding = 3) writeonly buffer Outputs { float outputs[]; };

shared float weightTile[TILE][TILE];
shared float inputTile[TILE][TILE];

float weightAt(uint row, uint column) {
    if (row >= height || column >= depth) return 0.0;
    uint index = row * depth + column;
#if QUANTIZED
    return scale * float(bitfieldExtract(int(weights[index / 4]), int(index % 4) * 8, 8));
#else
    return uintBitsToFloat(weights[index]);
#endif
}

float inputAt(uint row, uint column) {
    if (row >= depth || column >= width) return 0.0;
    return inputs[TRANSPOSED != 0 ? column * depth + row : row * width + column];
}

float activate(float x) {
    switch (ACTIVATION) {
    case 1: return max(x, 0.0);
    case 2: return 1.0 / (1.0 + exp(-x));
    case 3: return x / (1.0 + exp(-x));
    case 4: return 0.5 * x * (1.0 + tanh(0.7978846 * (x + 0.044715 * x * x * x)));
    }
    return x;
}

void main() {
    uvec2 inTile = gl_LocalInvocationID.xy * uvec2(1, ROWS);
    uvec2 at = gl_WorkGroupID.xy * TILE + inTile;
    float sums[ROWS];
    for (uint row = 0; row < ROWS; ++row) sums[row] = BIAS != 0 && at.y + row < height ? biases[at.y + row] : 0.0;

    for (uint start = 0; start < depth; start += TILE) {
        for (uint row = 0; row < ROWS; ++row) {
            weightTile[inTile.y + row][inTile.x] = weightAt(at.y + row, start + inTile.x);
            inputTile[inTile.y + row][inTile.x] = inputAt(start + inTile.y + row, at.x);
        }
        barrier();
        for (uint k = 0; k < TILE; ++k)
            for (uint row = 0; row < ROWS; ++row) sums[row] += weightTile[inTile.y + row][k] * inputTile[k][inTile.x];
        barrier();
    }
    for (uint row = 0; row < ROWS; ++row)
        if (at.y + row < height && at.x < width) outputs[(at.y + row) * width + at.x] = activate(sums[row]);
}
