// What a Slang shader knows of the library.
import muster;

struct Light {
    float3 direction;
    float3 color;
};

void addLight(Light light, float3 normal, inout float3 color) { muster::imported(); }
float footprint(float x) { return muster::imported(); }
