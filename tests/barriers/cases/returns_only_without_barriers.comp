// expect: ok
// Invocations return early only in the mode that has no barrier.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared float tile[64];
layout(constant_id = 0) const bool USE_SHARED = true;

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint gid = gl_GlobalInvocationID.x;
    if (!USE_SHARED && gid >= count) return;
    if (USE_SHARED) {
        tile[lid] = data[gid];
        barrier();
    }
    data[gid] = USE_SHARED ? tile[lid ^ 1u] : data[gid ^ 1u];
}
