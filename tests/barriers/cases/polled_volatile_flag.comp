// expect: divergent-barrier
// The host may set it between the loads of two invocations.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) volatile buffer Control { uint cancel; };
layout(push_constant) uniform Params { uint count; };

void main() {
    for (uint i = 0u; i < count; ++i) {
        if (cancel != 0u) break;
        barrier(); // <- barrier
    }
}
