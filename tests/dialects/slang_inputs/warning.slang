RWStructuredBuffer<int> o;
[shader("compute")] [numthreads(1, 1, 1)] void main() { o[0] = float(o[1]); }
