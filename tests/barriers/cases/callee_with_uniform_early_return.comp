// expect: ok
// The callee leaves its loop of barriers for all or for none.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Params { uint count; uint rounds; };
shared float tile[64];
shared uint flag;

bool converge(uint lane) {
    for (uint i = 0u; i < rounds; i++) {
        if (lane == 0u) flag = uint(data[i] < 0.5);
        barrier();
        uint done = flag;
        barrier();
        if (done != 0u) return true;
        if (lane >= count) continue;
        tile[lane] *= 0.5;
    }
    return false;
}

void main() {
    uint lid = gl_LocalInvocationID.x;
    if (converge(lid)) return;
    barrier();
}
