// expect: ok
// A buffer's length doesn't change when the buffer is written.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };

void main() {
    uint lid = gl_LocalInvocationID.x;
    for (int base = 0; base < data.length(); base += 64) {
        data[base + int(lid)] += 1.0;
        barrier();
    }
}
