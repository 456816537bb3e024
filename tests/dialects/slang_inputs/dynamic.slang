interface Shape { float area(); }
struct Square : Shape { float side; float area() { return side * side; } }
struct Point : Shape { float area() { return 0; } }
RWStructuredBuffer<float> areas;
[shader("compute")] [numthreads(1, 1, 1)]
void main() { areas[0] = createDynamicObject<Shape, float>(uint(areas[1]), areas[2]).area(); }
