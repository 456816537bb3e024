// A library, compiled once for every stage and language:
//
//     muster compile --library lighting.slang -o lighting.spv
//     muster test lighting.amber --link lighting.spv
import muster;

public struct Light {
    public float3 direction;
    public float3 color;
};

public void addLight(Light light, float3 normal, inout float3 color) {
    color += light.color * max(dot(normal, -light.direction), 0);
}

/// How much `x` changes from one pixel to the next. Only the fragment stage can tell, so the others assume a value.
public float footprint(float x) {
    if (muster::currentStage() == muster::Stage::Fragment) return muster::fwidth(x);
    return 0.2;
}
