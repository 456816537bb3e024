// expect: ok
// The sums are exact, and all go round twice.
#version 460
layout(local_size_x = 64) in;

void main() {
    for (float u = float(gl_LocalInvocationIndex); u < 128.0; u += 64.0) barrier();
}
