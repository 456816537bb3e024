// Only the discard itself stays a call, and only where it is in a continue construct.
// has 1: OpFunctionCall
// has 1: %muster_OpKill = 
#version 460
layout(location = 0) in float x;
layout(location = 0) out float color;
float advance(float v) { if (v > 9.0) discard; return v + 1.0; }
float outer(float v) { return advance(v) * 2.0; }
void main() {
    float v = outer(x);
    for (; v < 8.0; v = outer(v)) color = v;
}
