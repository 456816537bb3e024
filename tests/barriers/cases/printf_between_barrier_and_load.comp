// expect: ok
// Printing writes nothing that the shader can read.
#version 460
#extension GL_EXT_debug_printf : require
layout(local_size_x = 64) in;
layout(binding = 2) readonly buffer Table { uint table[]; };
shared uint flag;

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    if (lid == 0u) flag = table[group];
    barrier();
    debugPrintfEXT("lane %u", lid);
    if (flag == 0u) return;
    barrier();
}
