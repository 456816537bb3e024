// expect: racy-exit
// Two blocks share a binding, so a store to one changes the other.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; uint rounds; };
layout(binding = 1) buffer Words { uint words[]; };
layout(binding = 1) buffer Pairs { uvec2 pairs[]; };

void main() {
    uint gid = gl_GlobalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    pairs[gid] = uvec2(count);
    if (words[group] == 0u) return;
    barrier(); // <- barrier
}
