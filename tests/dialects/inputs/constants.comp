#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int count = 4;
layout(constant_id = 2) const float gain = 1.5;
layout(constant_id = 3) const bool clears = false;
layout(binding = 0) buffer Data { float scale; int total; float data[count]; };
void main() {
    scale = gain;
    total = count;
    if (clears) data[gl_LocalInvocationID.x] = scale;
}
