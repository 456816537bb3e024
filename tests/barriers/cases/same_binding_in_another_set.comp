// expect: ok
// The binding numbers agree, but the sets don't.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; uint rounds; };
layout(set = 0, binding = 1) buffer Words { uint words[]; };
layout(set = 1, binding = 1) buffer Pairs { uvec2 pairs[]; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    pairs[gid] = uvec2(count);
    if (words[0] == 0u) return;
    barrier();
}
