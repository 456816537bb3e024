// expect: ok
// With AXIS stated to be 0, the store clears the only component that varies.
// flags: --assume-spec 0=0
#version 460
layout(local_size_x = 64) in;
layout(constant_id = 0) const int AXIS = 0;
layout(push_constant) uniform Params { uvec3 extent; };
layout(binding = 0) buffer Data { float data[]; };
shared float tile[64];

void main() {
    uvec3 origin = gl_GlobalInvocationID;
    origin[AXIS] = 0;
    if (any(greaterThanEqual(origin, extent))) return;
    tile[gl_LocalInvocationIndex] = data[origin.y * 64 + gl_LocalInvocationIndex];
    barrier();
    data[origin.y * 64 + gl_LocalInvocationIndex] = tile[63 - gl_LocalInvocationIndex];
}
