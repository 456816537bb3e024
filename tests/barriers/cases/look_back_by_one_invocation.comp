// expect: ok
// One invocation spins on the group before; the barrier comes after its loop.
#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint count; uint rounds; };
shared uint flag;
layout(binding = 1) volatile buffer Status { uint status[]; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    uint group = gl_WorkGroupID.x;
    if (lid == 0u) {
        uint seen = 1u;
        if (group > 0u) do seen = status[group - 1u]; while (seen == 0u);
        flag = seen;
        status[group] = seen + 1u;
    }
    barrier();
    if (flag > count) return;
    barrier();
}
