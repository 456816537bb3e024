"""Stubs and libraries that a front end takes only once muster has edited their preprocessed text."""

import unittest

from linking import LinkTest, code_by_stage, glsl, slang

DATA = "layout(binding = 0) buffer Data { float data[]; };\n"
SLANG_MAIN = 'RWStructuredBuffer<float> data;\n[shader("compute")] [numthreads(1, 1, 1)] void main()'

STAGE_SWITCHES = """import other;
[vk::binding(1)] Texture2D picture; [vk::binding(2)] SamplerState state;
#define BY_STAGE __stage_switch
struct Probe {
    float2 at;
    float look() { return picture.Sample(state, at).x; }
    [mutating] void blur(inout float by) { at += fwidth(by); }
}
[ForceInline] float look(Texture2D texture, float x) { return texture.Sample(state, x).x; }
func slope(slope: float) -> float { return ddx(slope); }
public float width(float x) {
    float extra = 0;
    BY_STAGE {
    case vertex: case hull:
        float step = 10;
        extra = step;
    case compute:
        float step = 20;
        GroupMemoryBarrierWithGroupSync();
        switch (int(x)) { case 1: extra = step; break; default: extra = 1; break; }
    case fragment:
        Probe probe = { float2(x) };
        if (x < 0) discard;
        return fwidth(x) + probe.look() + look(picture, x);
    }
    return extra + inOther<float>(x);
}
"""
OTHER_MODULE = """public float inOther<T>(T x) {
    __stage_switch { case fragment: return 100; default: return 0.125; }
}"""


class StageSwitch(LinkTest):
    def test_it_stays_open_until_each_use(self) -> None:
        self.write("other.slang", OTHER_MODULE)
        library = self.library("lib.slang", STAGE_SWITCHES)
        self.assertNotRegex(self.tool("spirv-dis", library), "muster_caller|DontInline")
        caller = glsl(f"{DATA}float width(float x) {{ return muster_imported(); }}\nvoid main() {{ data[0] = width(data[1]); }}")
        for name in ("a.comp", "a.vert", "a.frag"):
            self.write(name, caller)
        code = code_by_stage(self.compiled("a.comp", "a.vert", "a.frag", "--link", library))
        found = {stage: [word for word in ("OpFwidth", "ImplicitLod", "OpControlBarrier", "float_10_125") if word in text] for stage, text in code.items()}
        self.assertEqual(found, {"GLCompute": ["OpControlBarrier"], "Vertex": ["float_10_125"], "Fragment": ["OpFwidth", "ImplicitLod"]})
        self.expect_results("a.comp", "20.125", "--link", library, levels=("-O",))

    def test_one_that_has_no_source_is_refused(self) -> None:
        self.write("other.slang", OTHER_MODULE)
        self.tool("slangc", "other.slang", "-o", "other.slang-module")
        (self.folder / "other.slang").unlink()
        self.write("lib.slang", "import other; float f(float x) { return inOther<float>(x); }")
        self.refuses("source-error", "__stage_switch in a module that has no source", "--library", "lib.slang")


class Sessions(LinkTest):
    def test_one_library_does_not_disturb_the_next(self) -> None:
        for name in ("first", "second"):
            self.write(f"{name}.slang", f"float4 {name}(Sampler2D texture) {{ return texture.SampleLevel(0, 0); }}")
        self.muster("compile", "--library", "first.slang", "second.slang", "-o", "both.spv")
        self.assertEqual(self.tool("spirv-dis", "both.spv").count('" Export'), 2)


class Stubs(LinkTest):
    def test_a_slang_stub_may_come_from_macros_and_other_files(self) -> None:
        self.write("lib.glsl", glsl("void add(float a, inout float x) { x += a; } void twice(inout float x) { x *= 2; }"))
        self.write("macros.h", "#define STUB(name, parameters) public void name parameters { muster::imported(); }\n")
        self.write("stubs.slang", slang('#include "macros.h"\nSTUB(twice,\n     (inout float x))'))
        stub = """import stubs;
#if WIDE
void add(double a,
#else
void add(float a,
#endif
         inout float x) { muster::imported(); }
void real(inout float x) { // It's no stub: muster::imported()
#if 0
    muster::imported(); {
#endif
    x += 100;
}
"""
        source = slang(f"{stub}{SLANG_MAIN} {{ add(data[3], data[1]); twice(data[1]); real(data[1]); data[0] = data[1]; }}")
        self.write("a.slang", source.replace("\n", "\r\n"))
        self.expect_results("a.slang", "108", "--link", "lib.glsl", "-DWIDE=0", levels=("-O1",))
        self.assertIn("a.slang:8:", self.refuses("unknown-callee", "add", "a.slang", "-DWIDE=0"))

    def test_a_glsl_stub_returns_any_scalar_or_vector(self) -> None:
        self.write("lib.glsl", glsl("bool odd(int x) { return (x & 1) != 0; } vec2 both(float x) { return vec2(x, -x); }"))
        stubs = "bool odd(int x) { return muster_imported(); }\nvec2 both(float x) { return muster_imported(); }\n"
        self.write("a.comp", glsl(f"{DATA}{stubs}void main() {{ data[0] = odd(3) ? both(4).y : 0; }}"))
        self.expect_results("a.comp", "-4", "--link", "lib.glsl", levels=("-O1",))
        self.write("a.comp", glsl(f"{stubs}void main() {{ odd(missing); }}"))
        self.assertRegex(self.refuses("source-error", "missing", "a.comp"), r"^a.comp:5:19:")


if __name__ == "__main__":
    unittest.main()
