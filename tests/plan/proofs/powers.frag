#version 450
#extension GL_EXT_shader_realtime_clock : require
layout(location = 0) in vec3 v;
layout(location = 0) out float r;
layout(binding = 0) buffer Out { float seen; };

void main() {
    float x = v.x, y = v.y;
    float sum = pow(x, 2.2); // open: pow-domain
    sum += pow(max(x, 0.0), 16.0) + pow(abs(x), 0.5) + pow(length(v), 2.0) + pow(x * x, 3.0); // proved: pow-domain
    sum += pow(1.0 - clamp(x, 0.0, 1.0), 5.0) + pow(2.0, y) + pow(max(x, 0.01), y); // proved: pow-domain
    sum += pow(1.0 - max(x, 0.0), 5.0); // open: pow-domain
    sum += pow(max(x, 0.0), y); // open: pow-domain
    if (x > 0.0) sum += pow(x, y); // proved: pow-domain
    if (x >= 0.0) sum += pow(x, y); // open: pow-domain
    sum += pow(vec2(abs(x), y), vec2(2.0)).x; // open: pow-domain
    sum += float(clockRealtime2x32EXT().x); // open: opaque
    seen = sum; // open: unique-store-index
    r = sum;
}
