#version 450
layout(location = 0) out vec4 shade;
layout(location = 5) out vec4 unread;
layout(binding = 0) uniform Used { vec4 tint; };
void main() { shade = tint; unread = tint; gl_Position = tint; }
