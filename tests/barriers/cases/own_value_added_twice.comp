// expect: divergent-barrier
// Each invocation counts its own word twice.
#version 460
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint words[8];

void main() {
    uint me = gl_LocalInvocationIndex;
    uint all = data[gl_GlobalInvocationID.x];
    words[me] = all;
    barrier();
    for (uint step = 0; step < 8; ++step) all += words[(me + step) % 8];
    if (all == 0) return;
    barrier(); // <- barrier
    data[gl_GlobalInvocationID.x] = all;
}
