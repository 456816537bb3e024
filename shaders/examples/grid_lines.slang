// A library that any stage can call. Only the fragment stage has derivatives, so the others assume a footprint.
module grid_lines;
import muster;

float footprint(float x) {
    if (muster::currentStage() == muster::Stage::Fragment) return muster::fwidth(x);
    return 1.0 / 8.0;
}

/// 1 on the lines at whole numbers, and 0 from one footprint away.
public float gridLine(float x) { return saturate(1.0 - abs(x - round(x)) / footprint(x)); }
