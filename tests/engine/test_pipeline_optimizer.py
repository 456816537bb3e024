"""What --pipeline -O takes out, what it must keep, and the ways to ask for it."""

import json
import re
import unittest

from harness import DEPENDENCY_DIR, CommandTest
from stages import stage

VERTEX = stage("vert", "@0 in vec4 at; @1 in vec4 extra; @0 out vec4 dead; @1 out vec2 uv; @2 out vec3 tint;", "gl_Position = at; dead = sin(extra); uv = at.xy; tint = vec3(1, 0.25, 0);")
FRAGMENT = stage("frag", "@0 in vec4 dead; @1 in vec2 uv; @2 in vec3 tint;", "colour = vec4(tint * uv.x, tint.z > 0 ? dead.x : 1);")


class PipelineOptimizer(CommandTest):
    def build(self, *flags: str, **sources: str) -> dict[str, str]:
        files = [self.write(f"a.{extension}", text) for extension, text in sources.items()]
        self.muster("compile", "--pipeline", "--reflect", *(flags or ["-O"]), *files, "--out-dir", "spv")
        self.muster("check", "--pipeline", "-Werror", "--check", "barriers", *(f"spv/{file.name}.spv" for file in files))
        return {extension: self.assembly(f"spv/a.{extension}.spv") for extension in sources}

    def varyings(self, extension: str, side: str, entry: int = 0) -> dict[str, int]:
        listed = json.loads(self.read(f"spv/a.{extension}.spv.json"))["entryPoints"][entry][side]
        return {each["name"]: each["location"] for each in listed if each["location"] is not None}

    def test_a_constant_moves_on_and_what_is_unread_goes(self) -> None:
        for flags in (["-O"], ["-O", "-g"]):
            code = self.build(*flags, vert=VERTEX, frag=FRAGMENT)
            self.assertEqual([self.varyings("vert", "inputs"), self.varyings("vert", "outputs"), self.varyings("frag", "inputs")], [{"at": 0}, {"uv": 1}, {"uv": 1}])
            self.assertNotIn(" Sin ", code["vert"])
            self.assertIn("BuiltIn Position", code["vert"])
            self.assertIn("OpConstant %float 0.25", code["frag"])

    def test_nothing_moves_below_o_or_when_the_interface_is_preserved(self) -> None:
        for flags in (["-O1"], ["-O", "--preserve-interface"]):
            self.build(*flags, vert=VERTEX, frag=FRAGMENT)
            self.muster("compile", *flags, "a.vert", "a.frag", "--out-dir", "alone")
            for name in ("a.vert.spv", "a.frag.spv"):
                self.assertEqual(self.read(f"spv/{name}"), self.read(f"alone/{name}"))

    def test_it_goes_through_every_stage(self) -> None:
        code = self.build(
            vert=stage("vert", "@0 out float a; @1 out float k;", "a = sin(gl_VertexIndex); k = 7;"),
            tesc=stage("tesc", "@0 in float a[]; @1 in float k[]; @0 out float b[]; @1 patch out float l;", "b[gl_InvocationID] = a[gl_InvocationID]; l = k[1]; gl_TessLevelOuter[0] = 1;"),
            tese=stage("tese", "@0 in float b[]; @1 patch in float l; @0 out float c; @1 out float m;", "c = b[0]; m = l * 3;"),
            geom=stage("geom", "@0 in float c[]; @1 in float m[]; @0 out float d; @1 out float n;", "for (int i = 0; i < 3; ++i) { d = c[i]; n = m[i]; EmitVertex(); }"),
            frag=stage("frag", "@1 in float n;", "colour = vec4(n);"))
        self.assertEqual([self.varyings(each, "outputs") for each in code], [{}, {}, {}, {}, {"colour": 0}])
        self.assertIn("OpConstant %float 21", code["frag"])
        self.assertIn("TessLevelOuter", code["tesc"])

    def test_an_output_that_is_read_back_becomes_a_local(self) -> None:
        code = self.build(vert=stage("vert", "@0 in vec4 at; @0 out vec4 a[2];", "a[0] = at; a[1] = -at; if (at.x > 0) a[1].y = 2; gl_Position = a[gl_VertexIndex & 1];"), frag=stage("frag", "", "colour = vec4(1);"))
        self.assertEqual(self.varyings("vert", "outputs"), {})
        self.assertIn("OpFNegate", code["vert"])

    def test_a_block_keeps_its_shape_and_loses_the_unread_stores(self) -> None:
        block = "B { vec4 a; vec4 b; } v;"
        code = self.build(vert=stage("vert", "@0 in vec4 at; @0 out " + block, "v.a = sin(at); v.b = cos(at);"), frag=stage("frag", "@0 in " + block, "colour = v.b;"))
        self.assertEqual((self.varyings("vert", "outputs"), re.findall(r" (Sin|Cos) ", code["vert"])), ({"v.a": 0, "v.b": 1}, ["Cos"]))

    def test_what_must_stay(self) -> None:
        unread = stage("frag", "", "colour = vec4(1);")
        reads = stage("frag", "@0 in float a;", "colour = vec4(a);")
        for reason, producer, consumer in (
            ("transform feedback", stage("vert", "@0 layout(xfb_offset = 0) out float a;", "a = 1;"), unread),
            ("shading per sample", stage("vert", "@0 out float a;", "a = 1;"), stage("frag", "@0 sample in float a;", "colour = vec4(a);")),
            ("two constants", stage("vert", "@0 out float a;", "a = 1; if (gl_VertexIndex > 1) a = 2;"), reads),
            ("a specialization constant", stage("vert", "layout(constant_id = 0) const float k = 1; @0 out float a;", "a = k;"), reads),
            ("a specialized length", stage("vert", "layout(constant_id = 0) const int n = 1; @0 out float a[n];", "a[0] = 1;"), unread),
            ("interpolation by hand", stage("vert", "@0 out float a;", "a = 1;"), stage("frag", "@0 in float a;", "colour = vec4(interpolateAtCentroid(a));")),
        ):
            with self.subTest(reason):
                self.build(vert=producer, frag=consumer)
                self.assertEqual(self.varyings("vert", "outputs"), {"a": 0})
        with self.subTest("the last stage"):
            self.build(vert=VERTEX)
            self.assertEqual(len(self.varyings("vert", "outputs")), 3)
        with self.subTest("another invocation reads it"):
            self.build(tesc=stage("tesc", "@0 out float a[];", "a[gl_InvocationID] = gl_InvocationID; barrier(); gl_TessLevelOuter[gl_InvocationID] = a[1];"), tese=stage("tese"))
            self.assertEqual(self.varyings("tesc", "outputs"), {"a": 0})

    def test_the_entry_points_of_one_slang_file(self) -> None:
        code = self.build(slang="""struct V { float4 at : SV_Position; float dead : A; float live : B; };
            [shader("vertex")] V move(float4 at : POSITION) { return { at, sin(at.x), cos(at.y) }; }
            [shader("fragment")] float4 paint(V v) : SV_Target { return v.live; }""")
        self.assertEqual((list(self.varyings("slang", "outputs").values()), re.findall(r" (Sin|Cos) ", code["slang"])), ([1], ["Cos"]))

    def test_one_module_or_an_output_for_each(self) -> None:
        self.build(vert=VERTEX, frag=FRAGMENT)
        self.muster("compile", "--pipeline", "-O", "a.frag", "a.vert", "-o", "f.spv", "-o", "v.spv", "--depfile", "both.d")
        self.assertEqual((self.read("v.spv"), self.read("f.spv")), (self.read("spv/a.vert.spv"), self.read("spv/a.frag.spv")))
        self.assertEqual(self.read("both.d"), b"f.spv: a.frag a.vert\nv.spv: a.frag a.vert\n")
        self.muster("compile", "--pipeline", "-O", "a.vert", "a.frag", "-o", "one.spv")
        self.assertEqual(re.findall(r"OpEntryPoint| Sin ", self.assembly("one.spv")), ["OpEntryPoint"] * 2)

    def test_the_manifest_and_its_ninja_file(self) -> None:
        self.write("a.vert", VERTEX)
        self.write("a.frag", FRAGMENT)
        self.write("b.frag", stage("frag", "@0 in vec4 dead;", "colour = dead * N;"))
        self.write("muster.toml", """version = 1
            options = ["-O"]
            reflect = true
            [[pipeline]]
            name = "one"
            sources = ["a.vert", "a.frag"]
            [[pipeline]]
            name = "two wörds"
            sources = ["a.vert", "b.frag"]
            permutations = { N = [1, 2] }""")
        self.assertIn("6 outputs: 6 compiled", self.muster("build"))
        self.assertEqual([" Sin " in self.assembly(f"spv/{name}.spv") for name in ("one/a.vert", "two wörds/a.vert.N_2")], [False, True])
        built = {name: self.read(f"spv/{name}") for name in self.files("spv")}
        self.write("a.frag", FRAGMENT + "// edited\n")
        self.assertIn("2 compiled, 4 from the cache", self.muster("build"))
        self.muster("build", "--emit-ninja", "--out-dir", "other")
        self.execute(DEPENDENCY_DIR / "bin/ninja")
        self.assertEqual({name: self.read(f"other/{name}") for name in self.files("other")}, built)
        self.assertIn("no work to do", self.execute(DEPENDENCY_DIR / "bin/ninja"))
        self.write("muster.toml", self.read("muster.toml").replace(b'name = "one"', b"").replace('name = "two wörds"'.encode(), b"").replace(b"permutations", b"#"))
        self.refused("manifest", "give each pipeline a name", "build")


unittest.main()
