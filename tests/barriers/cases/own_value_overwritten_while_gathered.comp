// expect: divergent-barrier
// A fast invocation clears its word while others have yet to read it.
#version 460
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint words[8];

void main() {
    uint me = gl_LocalInvocationIndex;
    uint all = data[gl_GlobalInvocationID.x];
    words[me] = all;
    barrier();
    for (uint step = 1; step < 8; ++step) all |= words[(me + step) % 8];
    words[me] = 0;
    if (all == 0) return;
    barrier(); // <- barrier
    data[gl_GlobalInvocationID.x] = all;
}
