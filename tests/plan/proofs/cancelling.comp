#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Words { uint words[4096]; };
layout(binding = 0) buffer Pairs { uvec2 pairs[2048]; };
layout(binding = 1) buffer Own { uint own[4096]; };
shared uint tile[64];

void main() {
    uint gid = gl_GlobalInvocationID.x, group = gl_WorkGroupID.x;
    if (gid >= 2048) return;
    uint inside = tile[gid - group * 64]; // proved: index-in-range
    uint outside = tile[gid - group * 63]; // open: index-in-range

    words[gid] = inside; // open: unique-store-index
    pairs[gid] = uvec2(outside); // open: unique-store-index
    own[gid] = inside; // proved: unique-store-index
}
