// expect: data-race
// No path leads from the store to the load, but two invocations can take different ones.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint cells[64];

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint value = data[gl_GlobalInvocationID.x];
    cells[lid] = value;
    barrier();
    if ((value & 1u) == 0u)
        value += cells[63u - lid]; // <- here
    else
        cells[lid] = value + 1u; // <- here
    data[gl_GlobalInvocationID.x] = value;
}
