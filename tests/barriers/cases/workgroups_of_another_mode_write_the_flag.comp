// expect: divergent-barrier
// Workgroup 0 never writes the flag, but the others do.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    if (gl_WorkGroupID.x != 0u) data[0] = 1u;
    if (gl_WorkGroupID.x == 0u) {
        if (data[0] == 0u) barrier(); // <- barrier
    }
}
