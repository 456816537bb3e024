#include <muster.glsl>

// A step at 0 that is smoothed over one pixel, in the stage that has pixels.
float edge(float x) {
    if (muster_currentStage() == MUSTER_STAGE_FRAGMENT) return clamp(x / muster_fwidth(x) + 0.5, 0.0, 1.0);
    return step(0.0, x);
}
