"""Specialization per stage."""

import os
import re
import unittest

from linking import CASES, LEVELS, LinkTest, code_by_stage, functions_of, glsl, slang

STAGES = {
    "vert": ("", 0x1),
    "tesc": ("layout(vertices = 3) out;", 0x2),
    "tese": ("layout(triangles) in;", 0x4),
    "geom": ("layout(points) in; layout(points, max_vertices = 1) out;", 0x8),
    "frag": ("", 0x10),
    "comp": ("", 0x20),
    "task": ("#extension GL_EXT_mesh_shader : require", 0x40),
    "mesh": (
        "#extension GL_EXT_mesh_shader : require\nlayout(points, max_vertices = 1, max_primitives = 1) out;",
        0x80,
    ),
    **{
        name: ("#extension GL_EXT_ray_tracing : require", 0x100 << index)
        for index, name in enumerate(("rgen", "rahit", "rchit", "rmiss", "rint", "rcall"))
    },
}
DATA = "layout(binding = 0) buffer Data { float data[]; };\n"

# Each has the derivative only where the stage is the fragment stage. True if the calls can stay at -O0.
ROUTES = {
    "variable": (True, "float f(float x) { uint s = STAGE; uint t = s; return t == FRAGMENT ? D(x) : 1.; }"),
    "result": (True, "uint s() { return STAGE; } bool is() { return s() == FRAGMENT; } float f(float x) { return is() ? D(x) : 1.; }"),
    "parameter": (True, "float h(bool is, float x) { return is ? D(x) : 1.; } float g(uint s, float x) { return h(s == FRAGMENT, x); }"
                        "float f(float x) { return g(STAGE, x); }"),
    "switch": (True, "float f(float x) { switch (STAGE) { case 1u: return 2.; case FRAGMENT: return D(x); default: return 1.; } }"),
    "constant expression": (True, "const bool is = (STAGE & 0x10u) != 0u; float f(float x) { if (is) return D(x); return 1.; }"),
    "array length": (True, "float a[STAGE + 1u]; float f(float x) { a[0] = x; return a.length() == 17 ? D(a[0]) : 1.; }"),
    "struct member": (True, "struct S { uint s; float x; }; float f(float x) { S s = S(STAGE, x); return s.s == FRAGMENT ? D(s.x) : 1.; }"),
    "unused value": (True, "float f(float x) { float d = D(x); return STAGE == FRAGMENT ? d : 1.; }"),
    "global initializer": (False, "uint s = STAGE; float f(float x) { return s == FRAGMENT ? D(x) : 1.; }"),
    "out parameter": (False, "void get(out uint s) { s = STAGE; } float f(float x) { uint s; get(s); return s == FRAGMENT ? D(x) : 1.; }"),
    "shared predicate": (False, "bool is(uint s) { return s == FRAGMENT; } float f(float x) { return is(STAGE) ? D(x) : 1.; }"),
    "after a call": (True, "bool on() { return data[2] > 0; } bool is() { return STAGE == FRAGMENT; } float f(float x) { return on() && is() ? D(x) : 1.; }"),
    "vector component": (False, "float f(float x) { uvec2 v; v.y = uint(x); v.x = STAGE; return v.x == FRAGMENT ? D(x) : 1.; }"),
    "mask": (False, "float f(float x) { return (uint(x) & (STAGE & FRAGMENT)) != 0u ? D(x) : 1.; }"),
    "two different arguments": (False, "float g(uint s, float x) { return s == FRAGMENT ? D(x) : x; }"
                                       "float f(float x) { return g(STAGE, x) + g(0u, x); }"),
}  # fmt: skip
SHORT_NAMES = "#define STAGE muster_currentStage()\n#define FRAGMENT MUSTER_STAGE_FRAGMENT\n#define D muster_fwidth\n"


class Specialization(LinkTest):
    def test_files_give_their_expected_output(self) -> None:
        expected_files = sorted(CASES.glob("*.expected"))
        self.assertGreater(len(expected_files), 2)
        for expected in expected_files:
            with self.subTest(expected.stem):
                assembly = re.sub(r"^;.*\n", "", self.compiled(expected.with_suffix(".spvasm"), "-O0"), flags=re.M)
                if "MUSTER_UPDATE_EXPECTED" in os.environ:
                    expected.write_text(assembly)
                self.assertEqual(assembly, expected.read_text())

    def test_only_the_fragment_stage_keeps_the_derivative(self) -> None:
        for inputs in (["grid.slang"], ["grid.vert", "grid.frag", "grid.comp"]):
            for level in LEVELS[:2]:
                code = code_by_stage(self.compiled(level, *(CASES / name for name in inputs)))
                derivatives = {stage: "OpFwidth" in text for stage, text in code.items()}
                self.assertEqual(derivatives, {"Vertex": False, "Fragment": True, "GLCompute": False})

    def test_each_stage_sees_its_value_on_a_device(self) -> None:
        for level in LEVELS:
            self.passes(CASES / "stage_values.amber", level)

    def test_every_stage_gets_one_copy_of_what_asks(self) -> None:
        shared = self.library(
            "lib.glsl",
            glsl("uint same(uint x) { return x; }\nuint asks() { return same(muster_currentStage() + 65536u); }"),
            "-O0",
        )
        for name, (header, _) in STAGES.items():
            code = "uint asks() { return muster_imported(); }\nlayout(binding = 0) buffer Data { uint seen; };"
            self.write(f"a.{name}", glsl(f"{header}\n{code}\nvoid main() {{ seen = asks(); }}"))
        assembly = self.compiled(*(f"a.{name}" for name in STAGES), "--link", shared, "-O0")
        for text, (_, value) in zip(code_by_stage(assembly).values(), STAGES.values(), strict=True):
            self.assertEqual(re.findall(r"%uint_(\d{5})\b", text), [str(65536 + value)])
        names = functions_of(assembly)
        self.assertEqual(sum(name.startswith("same") for name in names), 1)
        self.assertEqual(sum(name.startswith("asks") for name in names), len(STAGES))
        self.assertIn('"asks.closestHit"', assembly)

    def test_two_entry_points_of_a_stage_share_their_copy(self) -> None:
        entry = '[shader("compute")] [numthreads(1, 1, 1)] void {}() {{ data[0] = asks(); }}\n'
        code = "RWStructuredBuffer<uint> data; uint asks() { return uint(muster::currentStage()); }\n"
        self.write("a.slang", slang(code + entry.format("first") + entry.format("second")))
        self.assertEqual(sorted(functions_of(self.compiled("a.slang", "-O0"))), ["asks_compute", "first", "second"])

    def test_a_query_may_travel(self) -> None:
        for route, (keeps_calls, code) in ROUTES.items():
            for stage in ("vert", "frag"):
                self.write(f"a.{stage}", glsl(f"{SHORT_NAMES}{DATA}{code}\nvoid main() {{ data[0] = f(data[1]); }}"))
            for level in LEVELS[:2]:
                with self.subTest(route=route, level=level):
                    stages = code_by_stage(self.compiled("a.vert", "a.frag", level))
                    self.assertNotIn("OpFwidth", stages["Vertex"])
                    self.assertIn("OpFwidth", stages["Fragment"])
                    self.assertEqual("OpFunctionCall" in stages["Vertex"], keeps_calls and level == "-O0")
                    self.assertEqual("OpFunctionCall" in stages["Fragment"], level == "-O0")

    def test_what_only_another_stage_uses_is_gone(self) -> None:
        code = """layout(binding = 1) uniform sampler2D picture;
layout(binding = 2) uniform sampler2D neverUsed;
layout(location = 0) out vec4 forNextStage;
void main() {
    if (muster_currentStage() == MUSTER_STAGE_FRAGMENT) {
        forNextStage = muster_dFdxFine(muster_texture(picture, vec2(0)) + muster_textureBias(picture, vec2(1), 2.0));
        muster_discard();
    }
    if (muster_currentStage() == MUSTER_STAGE_COMPUTE) muster_barrier();
}"""
        only_fragment = ("DerivativeControl", "DemoteToHelperInvocation", "SPV_EXT_demote", "%picture", "ImplicitLod")
        self.write("a.vert", glsl(code))
        self.write("a.frag", glsl(code))
        vertex, fragment = self.compiled("a.vert", "-O0"), self.compiled("a.frag", "-O0")
        for word in only_fragment:
            self.assertNotIn(word, vertex)
            self.assertIn(word, fragment)
        self.assertRegex(vertex, r"OpEntryPoint .* %forNextStage")
        self.assertIn("%neverUsed", vertex)
        self.assertNotIn("Barrier", vertex + fragment)
        self.assertIn("%picture", self.compiled("a.vert", "-O0", "--preserve-bindings"))

    def test_slang_has_the_stage_only_operations(self) -> None:
        code = """Texture2D picture; SamplerState state; SamplerCube sky; groupshared float tile[4];
float shade(float3 p) {
    if (muster::currentStage() == muster::Stage::Compute) { tile[0] = p.x; muster::barrier(); return tile[1]; }
    if (muster::currentStage() != muster::Stage::Fragment) return 1;
    if (p.z < 0) muster::discardFragment();
    return muster::ddx(p).x + muster::ddy_coarse(p.y) + muster::sample(picture, state, p.xy).x + muster::sample(sky, p, 1).y;
}
RWStructuredBuffer<float> data;
[shader("vertex")] float4 vertex(float3 p) : SV_Position { return shade(p); }
[shader("fragment")] float4 fragment(float3 p) : SV_Target { return shade(p); }
[shader("compute")] [numthreads(1, 1, 1)] void compute() { data[0] = shade(data[1]); }"""
        self.write("a.slang", slang(code))
        stages = code_by_stage(self.compiled("a.slang", "-O0"))
        for word, owner in {
            "OpDPdx": "Fragment",
            "OpDPdyCoarse": "Fragment",
            "OpDemote": "Fragment",
            "%sky": "Fragment",
            "ImplicitLod": "Fragment",
            "OpControlBarrier": "GLCompute",
            "%tile": "GLCompute",
        }.items():
            self.assertEqual([stage for stage, text in stages.items() if word in text], [owner], word)

    def test_the_workgroup_size_may_be_the_stage(self) -> None:
        self.write(
            "a.comp",
            f"#version 450\nlayout(local_size_x_id = 1398030663) in;\n{DATA}void main() {{ data[0] = gl_WorkGroupSize.x; }}",
        )
        self.assertIn("LocalSize 32 1 1", self.compiled("a.comp"))

    def test_a_chain_of_2000_functions_asks(self) -> None:
        chain = "".join(f"uint f{n}() {{ return f{n - 1}() + 1u; }}\n" for n in range(1, 2000))
        code = f"uint f0() {{ return muster_currentStage(); }}\n{chain}{DATA}void main() {{ data[0] = f1999(); }}"
        self.write("a.comp", glsl(code))
        for level in LEVELS[:2]:
            self.assertIn("%float_2031", self.compiled("a.comp", level))


class Mismatches(LinkTest):
    def test_the_calls_that_lead_to_it_are_named(self) -> None:
        code = (
            f"{DATA}float inner(float x) {{ return muster_fwidth(x); }}\nfloat outer(float x) {{ return inner(x); }}\n"
        )
        self.write("a.vert", glsl(code + "void main() { if (muster_currentStage() != 16u) data[0] = outer(data[1]); }"))
        for level in LEVELS:
            text = self.refuses("stage-mismatch", "OpFwidth is only for the fragment stage", "a.vert", level)
            self.assertRegex(text, r"(?s)a.vert:4:.*a.vert:5:.*'outer' calls 'inner'.*a.vert:6:.*'main' calls 'outer'")

    def test_without_any_query(self) -> None:
        code = 'float f(float x) { x += 1;\nreturn muster::fwidth(x); }\n[shader("vertex")] float4 main(float x) : SV_Position { return f(x); }'
        self.write("a.slang", slang(code))
        self.assertRegex(self.refuses("stage-mismatch", "'main' calls 'f'", "a.slang"), r"^a.slang:[23]:")
        self.muster("compile", "a.slang", "--no-validate", "-O0", "-o", "a.spv")
        self.refuses("stage-mismatch", "OpFwidth", "a.spv")

    def test_a_variable_of_another_stage(self) -> None:
        self.write("lib.frag", glsl("float depth() { return gl_FragCoord.z; }"))
        self.write("lib.comp", glsl("shared float tile; float depth() { return tile; }"))
        self.write(
            "a.vert", glsl("float depth() { return muster_imported(); }\nvoid main() { gl_Position = vec4(depth()); }")
        )
        self.refuses("stage-mismatch", "built-in FragCoord", "a.vert", "--link", "lib.frag")
        self.refuses(
            "stage-mismatch",
            "Workgroup variable 'tile' is only for the compute, task and mesh",
            "a.vert",
            "--link",
            "lib.comp",
        )

    def test_derivative_groups_allow_derivatives(self) -> None:
        groups = "#extension GL_KHR_compute_shader_derivatives : require\nlayout(derivative_group_quadsKHR) in;\n"
        code = f"layout(local_size_x = 2, local_size_y = 2) in;\n{DATA}void main() {{ if (TEST) data[0] = muster_dFdx(data[1]); }}"
        self.write("with.comp", glsl(groups + code))
        self.write("without.comp", glsl(code))
        self.assertIn("DerivativeGroupQuads", self.compiled("with.comp", "-DTEST=muster_currentStage()==32u"))
        self.assertNotIn("DerivativeGroup", self.compiled("with.comp", "-DTEST=muster_currentStage()==16u"))
        self.refuses("stage-mismatch", "derivative groups", "without.comp", "-DTEST=true")

    def test_the_constant_must_be_an_integer(self) -> None:
        self.write(
            "a.comp",
            f"#version 450\nlayout(constant_id = 1398030663) const float s = 0;\n{DATA}void main() {{ data[0] = s; }}",
        )
        self.refuses("signature-mismatch", "32-bit integer", "a.comp")


if __name__ == "__main__":
    unittest.main()
