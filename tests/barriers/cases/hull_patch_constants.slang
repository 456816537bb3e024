// expect: ok
// Slang runs the patch function in one invocation, after a barrier that all reach.

struct Point { float3 position : POSITION; }
struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; }

Factors factorsOf(InputPatch<Point, 3> patch) {
    if (patch[0].position.z < 0.0) return { { 0.0, 0.0, 0.0 }, 0.0 };
    return { { 4.0, 4.0, 4.0 }, 4.0 };
}

[shader("hull")]
[domain("tri")]
[partitioning("integer")]
[outputtopology("triangle_cw")]
[outputcontrolpoints(3)]
[patchconstantfunc("factorsOf")]
Point main(InputPatch<Point, 3> patch, uint corner : SV_OutputControlPointID) {
    if (corner == 0) return { patch[0].position * 2.0 };
    return patch[corner];
}
