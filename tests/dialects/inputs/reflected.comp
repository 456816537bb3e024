#version 450
layout(local_size_x = 8, local_size_y = 2) in;
struct Light { vec4 colour[2]; float unread; };
layout(binding = 0) uniform Lights { Light lights[2]; float gains[3]; float unused; };
layout(binding = 1) buffer Data { vec4 data[]; };
void main() { data[gl_LocalInvocationIndex] = lights[1].colour[1] * gains[1]; }
