#version 450
#include <muster.glsl>

struct Light {
    vec3 direction;
    vec3 color;
};

void addLight(Light light, vec3 normal, inout vec3 color) { muster_imported(); }
float footprint(float x) { return muster_imported(); }

layout(location = 0) in vec3 fromVertex;
layout(location = 0) out vec4 pixel;

void main() {
    vec3 color = fromVertex;
    addLight(Light(vec3(0, -1, 0), vec3(0, 0.4, 0)), vec3(0, 1, 0), color);
    color.b = footprint(gl_FragCoord.x * 0.8);
    pixel = vec4(color, 1);
}
