// Without VariablePointers, only a variable may choose between two buffers.
// has 0: OpPhi
StructuredBuffer<int> left;
StructuredBuffer<int> right;
RWStructuredBuffer<int> sink;
[shader("compute")] [numthreads(4, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
    StructuredBuffer<int> from;
    if (id < 2) from = left; else from = right;
    sink[id] = from[id];
}
