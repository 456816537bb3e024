// expect: racy-exit
// The racing store clears the bit that is tested.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Flags { uint flags[]; };

void main() {
    uint group = gl_WorkGroupID.x;
    if ((flags[group] & 1u) != 0u) {
        flags[group] &= ~3u;
        return;
    }
    barrier(); // <- barrier
}
