// expect: divergent-barrier
// Two kernels share a helper, and one passes it a varying length.
StructuredBuffer<uint> table;

void smooth(uint steps) {
    for (uint i = 0; i < steps; i++) {
        GroupMemoryBarrierWithGroupSync(); // <- barrier
    }
}

[shader("compute")]
[numthreads(64, 1, 1)]
void byGroup(uint group : SV_GroupID) { smooth(table[group]); }

[shader("compute")]
[numthreads(64, 1, 1)]
void byElement(uint id : SV_DispatchThreadID) { smooth(table[id]); }
