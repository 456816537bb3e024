// expect: divergent-barrier
// Invocations without a vertex return before the counts are set.

struct Vertex { float4 position : SV_Position; }

[shader("mesh")]
[outputtopology("triangle")]
[numthreads(32, 1, 1)]
void main(uint lane : SV_GroupIndex, out vertices Vertex points[3], out indices uint3 faces[1]) {
    if (lane >= 3) return;
    SetMeshOutputCounts(3, 1); // <- barrier
    points[lane].position = float4(lane, 0, 0, 1);
    faces[0] = uint3(0, 1, 2);
}
