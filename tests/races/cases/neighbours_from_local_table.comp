// expect: data-race
// The offsets of the neighbours pass through a local array, and no barrier follows the store.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
shared float ring[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint neighbours[2];
    for (uint i = 0u; i < 2u; ++i) neighbours[i] = (lid + 63u + 2u * i) % 64u;
    ring[lid] = data[gl_GlobalInvocationID.x]; // <- here
    float sum = 0.0;
    for (uint i = 0u; i < 2u; ++i) sum += ring[neighbours[i]]; // <- here
    data[gl_GlobalInvocationID.x] = sum;
}
