// expect: ok
// A generic reduction takes its operator from an interface.
RWStructuredBuffer<float> data;
groupshared float tile[64];

interface IOperator { static float apply(float a, float b); }
struct Sum : IOperator { static float apply(float a, float b) { return a + b; } }

float reduce<Operator : IOperator, let size : uint>(float value, uint lane) {
    tile[lane] = value;
    for (uint stride = size / 2; stride > 0; stride /= 2) {
        GroupMemoryBarrierWithGroupSync();
        if (lane < stride) tile[lane] = Operator.apply(tile[lane], tile[lane + stride]);
    }
    GroupMemoryBarrierWithGroupSync();
    float total = tile[0];
    GroupMemoryBarrierWithGroupSync();
    return total;
}

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint lid : SV_GroupIndex, uint gid : SV_DispatchThreadID) {
    while (reduce<Sum, 64>(data[gid], lid) > 1.0) data[gid] *= 0.5;
}
