// Each vertex takes the value that was stored before it.
// flags: -O
// has 2: OpStore
#version 460
layout(points) in;
layout(points, max_vertices = 2) out;
layout(location = 0) out float value;
void main() { value = 1.0; EmitVertex(); value = 1.0; EmitVertex(); }
