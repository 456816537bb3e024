// flags: -O
// log10(1000) and its square are folded. A result that is undefined or too large is left to the device.
// has 1: %float_9
// has 1: Log %
// has 1: Exp %
#version 450
layout(binding = 0) buffer Out { vec3 result; };
float decades(float v) { return log(v) / log(10.0); }
float grown(float v) { return exp(v); }
void main() { result = vec3(roundEven(pow(decades(1000.0), 2.0)), decades(-1.0), grown(1000.0)); }
