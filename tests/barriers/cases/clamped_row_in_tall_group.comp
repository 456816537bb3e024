// expect: divergent-barrier
// Clamping doesn't make the row uniform.
#version 460
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 2) readonly buffer Table { uint table[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };

void main() {
    uint row = min(gl_GlobalInvocationID.y, count - 1u);
    for (uint at = table[row]; at < table[row + 1u]; at += 8u) {
        barrier(); // <- barrier
    }
}
