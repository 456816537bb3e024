// expect: ok
// The first invocation packs a cell that nothing wrote, but only the other half of the word is ever stored.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
shared float shifted[65];
shared uint pairs[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    shifted[lid + 1u] = data[gl_GlobalInvocationID.x];
    barrier();
    pairs[lid] = packHalf2x16(vec2(shifted[lid], shifted[lid + 1u]));
    barrier();
    data[gl_GlobalInvocationID.x] = unpackHalf2x16(pairs[63u - lid]).y;
}
