// In the last workgroup, the invocations past the end return while the others wait for them.
#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Size { uint count; };
layout(binding = 0) readonly buffer Input { float samples[]; };
layout(binding = 1) writeonly buffer Output { float differences[]; };
shared float tile[64];

void main() {
    uint x = gl_GlobalInvocationID.x;
    uint lane = gl_LocalInvocationID.x;
    if (x >= count)
        return;
    tile[lane] = samples[x];
    barrier();
    differences[x] = tile[min(lane + 1, 63)] - tile[lane];
}
