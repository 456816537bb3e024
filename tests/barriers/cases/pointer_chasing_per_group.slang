// expect: ok
// The group follows one list through pointers, and writes to a bound buffer.
RWStructuredBuffer<uint> keys;
groupshared uint slots[64];

struct Node { uint length; Node* next; }

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint lane : SV_GroupIndex, uint group : SV_GroupID, uniform Node* heads) {
    for (Node* node = heads + group; node != nullptr; node = node.next) {
        slots[lane] = node.length;
        GroupMemoryBarrierWithGroupSync();
        keys[lane] += slots[63 - lane];
        GroupMemoryBarrierWithGroupSync();
    }
}
