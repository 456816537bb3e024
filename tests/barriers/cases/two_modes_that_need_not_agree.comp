// expect: divergent-barrier
// The return and the barrier follow different constants.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared float tile[64];
layout(constant_id = 0) const bool USE_SHARED = true;
layout(constant_id = 1) const bool GUARDED = false;

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    if (GUARDED && gid >= count) return;
    if (USE_SHARED) tile[lid] = data[gid];
    if (USE_SHARED) {
        barrier(); // <- barrier
    }
    if (GUARDED) data[gid] = tile[lid ^ 1u];
}
