import stored;
RWStructuredBuffer<float> o;
[shader("compute")] [numthreads(1, 1, 1)] void main() { o[0] = twice(o[1]); }
