"""The rule interface-mismatch. The labels follow Vulkan's "Interface Matching", and are model-labelled."""

import json
import unittest
from typing import Any

from harness import CommandTest, kernel
from stages import stage

# The vertex shader's outputs, the fragment shader's inputs, a value that it reads, and the finding.
VARYINGS = [
    ("@0 out vec3 a; @1 out float b;", "@1 in float c;", "c", ""),
    ("@0 out B { vec2 a; mat2 b; };", "@0 in vec2 a; @1 in mat2 b;", "a.x + b[1].y", ""),
    ("struct S { vec2 a; dvec3 b; float c; }; @0 out S s;", "@3 in float c;", "c", ""),
    ("@0 out vec2 a; @0.2 out vec2 b;", "@0.2 in vec2 b;", "b.x", ""),
    ("@0 out vec2 a;", "@1 in vec2 a;", "a.x", "error: .* 'float2 a' at location 1, but the vertex shader has no output there"),
    ("@0 out vec2 a;", "@0 in vec3 a;", "a.x", "error: .* 'float3 a' at location 0, but .* 'float2 a' at location 0"),
    ("@0 out uint a;", "@0 flat in int a;", "a", "error: .*'int a'.*'uint a'"),
    ("@0 out double a;", "@0 flat in float a;", "a", "error: .*'float a'.*'double a'"),
    ("@0 out float a[2];", "@0 in float a[3];", "a[0]", r"error: .*'float\[3\] a'.*'float\[2\] a'"),
    ("@0 out vec2 a;", "@0.2 in vec2 a;", "a.x", "error: .*location 0, component 2, but .* no output"),
    ("@0 out mat2 a;", "@1 in vec2 b;", "b.x", "error: .*'float2x2 a' at location 0"),
    ("@0 out B { vec2 a; int b; } o;", "@0 in B { vec2 a; float b; } i;", "i.b", "error: .*'float i.b'.*'int o.b'"),
    ("", "@0 in vec2 a;", "1", "warning: .* no output there"),
    ("@0 out vec4 a;", "@0 in vec3 a;", "a.x", "warning: .*'float3 a'.*'float4 a'"),
]

# What the vertex shader declares and reads, the same for the fragment shader, and the finding.
PUSH = "layout(push_constant) uniform P"
BOUND = "layout(binding = 1)"
SHARED = [
    (PUSH + " { mat4 m; };", "m[0].x", PUSH + " { layout(offset = 64) vec4 c; };", "c.x", ""),
    (PUSH + " { mat4 m; vec3 c; };", "m[0].x + c.x", PUSH + " { mat4 n; vec4 d; };", "n[0].x + d.x", ""),
    (PUSH + " { float a; int stale; };", "a", PUSH + " { float a; float b; };", "a + b", ""),
    (PUSH + " { mat4 m; };", "m[0].x", PUSH + " { vec4 c; };", "c.x", "error: in the push constants, .*'float4 c' at offset 0, but .*'float4x4 m'"),
    (BOUND + " uniform U { vec4 a; int n; };", "n", BOUND + " uniform U { vec4 a; float n; };", "n", "error: in set 0, binding 1, .*'float n' at offset 16"),
    (BOUND + " uniform U { float a; };", "a", BOUND + " uniform sampler2D s;", "texture(s, vec2(0)).x", "error: .*COMBINED_IMAGE_SAMPLER, but .*UNIFORM_BUFFER"),
    (BOUND + " uniform U { float a; };", "1", BOUND + " uniform sampler2D s;", "texture(s, vec2(0)).x", ""),
    (BOUND + " uniform sampler3D s;", "texture(s, vec3(0)).x", BOUND + " uniform sampler2D s;", "texture(s, vec2(0)).x", "error: .*a 2D image of floats, but .*a 3D image"),
    (BOUND + " uniform sampler3D s[9];", "texture(s[0], vec3(0)).x", BOUND + " uniform sampler2D s[4];", "texture(s[1], vec2(0)).x", ""),
    (BOUND + " readonly buffer B { vec2 v[]; };", "v[0].x", BOUND + " readonly buffer B { vec4 v[]; };", "v[0].x", "error: .*stride 16, but .*stride 8"),
]

SLANG = """struct Camera { float4x4 view; float4 lights[2]; float time; };
[[vk::binding(0)]] ConstantBuffer<Camera> camera;
struct Surface { float4 at : SV_Position; float2 uv : UV; float3 normal : NORMAL; };
[shader("vertex")] Surface move(float4 at : POSITION) { return { mul(camera.view, at) * camera.time, at.xy, camera.lights[1].xyz }; }
"""


class Mismatch(CommandTest):
    def findings(self, *arguments: Any, fails: bool = False) -> str:
        report = json.loads(self.muster("check", "--pipeline", "--check", "barriers", "--format", "json", *arguments, status=int(fails)))
        self.assertLessEqual({each["rule"] for each in report["diagnostics"]}, {"interface-mismatch"})
        return "\n".join(f"{each['severity']}: {each['message']}" for each in report["diagnostics"])

    def expect(self, finding: str, *flags: str, **sources: str) -> None:
        files = [self.write(f"a.{extension}", text) for extension, text in sources.items()]
        self.assertRegex(self.findings(*flags, *files, fails=finding.startswith("error")), f"^{finding}.*$" if finding else "^$")

    def test_varyings(self) -> None:
        for outputs, inputs, value, finding in VARYINGS:
            with self.subTest(f"{outputs} {inputs}"):
                self.expect(finding, frag=stage("frag", inputs, f"colour = vec4({value});"), vert=stage("vert", outputs))
        self.expect("", "--target-env", "vulkan1.3", vert=stage("vert", "@0 out vec4 a;"), frag=stage("frag", "@0 in vec3 a;", "colour = a.xyzz;"))

    def test_bindings_and_push_constants(self) -> None:
        for first, read, second, value, finding in SHARED:
            with self.subTest(f"{first} {second}"):
                self.expect(finding, vert=stage("vert", first, f"gl_Position = vec4({read});"), frag=stage("frag", second, f"colour = vec4({value});"))

    def test_arrays_of_vertices_and_patches(self) -> None:
        stages = {
            "vert": stage("vert", "@0 out vec2 a;"),
            "tesc": stage("tesc", "@0 in vec2 a[]; @0 out vec3 b[]; @1 patch out float p[2];", "p[0] = a[0].x;"),
            "tese": stage("tese", "@0 in vec3 b[]; @1 patch in float p[2]; @0 out vec4 c;", "c = vec4(b[0], p[1]);"),
            "geom": stage("geom", "@0 in vec4 c[]; @2 out vec4 d;", "d = c[1];"),
            "frag": stage("frag", "@2 in vec4 d;", "colour = d;"),
        }
        self.expect("", **stages)
        self.expect("error: the geometry shader takes 'float4.2. c'.*evaluation shader gives 'float4 c'", **{**stages, "geom": stage("geom", "@0 in vec4 c[][2]; @2 out vec4 d;", "d = c[1][1];")})
        self.expect("error: .*'float p' at location 1, but .*'patch float.2. p'", **{**stages, "tese": stage("tese", "@1 in float p[]; @0 out vec4 c;", "c = vec4(p[1]);")})

    def test_mesh_stages(self) -> None:
        stages = {
            "task": stage("task", "struct P { uint id; vec3 at; }; taskPayloadSharedEXT P p;", "p.id = 1; p.at = vec3(1); EmitMeshTasksEXT(1, 1, 1);"),
            "mesh": stage("mesh", "struct P { uint id; vec3 at; }; taskPayloadSharedEXT P p; @0 out vec3 a[]; @1 perprimitiveEXT out vec4 b[];", "SetMeshOutputsEXT(3, 1); a[p.id] = p.at;"),
            "frag": stage("frag", "@0 in vec3 a; @1 perprimitiveEXT in vec4 b;", "colour = b + a.x;"),
        }
        target = ("--target-env", "vulkan1.3")
        self.expect("", *target, **stages)
        self.expect("error: .*'perprimitive float4 b'", *target, **{**stages, "frag": stage("frag", "@1 in vec4 b;", "colour = b;")})
        self.expect("error: in the task payload", *target, **{**stages, "task": stages["task"].replace("uint id; vec3 at;", "vec3 at; uint id;")})

    def test_languages_mix(self) -> None:
        fragment = stage("frag", "layout(binding = 0) uniform C { mat4 view; vec4 lights[2]; float time; }; @0 in vec2 uv; @1 in vec3 normal;", "colour = view * lights[0] * time + vec4(normal, uv.x);")
        self.expect("", slang=SLANG, frag=fragment)
        self.expect("error: in set 0, binding 0, .*'int time' at offset 96", slang=SLANG, frag=fragment.replace("float time", "int time"))
        self.expect("error: .*'float3 .*uv' at location 0", slang=SLANG + '[shader("fragment")] float4 paint(float3 uv : UV) : SV_Target { return uv.xyzz; }')

    def test_both_sides_are_shown_and_the_usual_ways_accept_it(self) -> None:
        self.write("a.vert", stage("vert", "@0 out vec2 a;", "a = vec2(1);"))
        self.write("a.frag", stage("frag", "@0 in vec3 a;", "colour = a.xyzz;"))
        line = ("compile", "--pipeline", "a.vert", "a.frag", "--out-dir", "spv")
        self.assertRegex(self.muster(*line, status=1), r"(?s)a.frag:\d+.*error.*\[interface-mismatch\].*a.vert:\d+.*note.*fix: ")
        self.assertEqual(self.files("spv"), [])
        self.assertIn("1 with findings", self.muster("check", "--pipeline", "a.vert", "a.frag", status=1))
        self.muster(*line, "--disable", "interface-mismatch")
        self.muster(*line, "--baseline", "known.json", "--write-baseline")
        self.muster(*line, "--baseline", "known.json", "-O")
        report = json.loads(self.muster("check", "--pipeline", "a.vert", "a.frag", "--baseline", "known.json", "--format", "json"))
        self.assertEqual([(each["input"], each["stage"]) for each in report["entryPoints"]], [("a.vert", "vertex"), ("a.frag", "fragment")])

    def test_stages_that_make_no_pipeline(self) -> None:
        for name in ("a.vert", "b.vert", "a.tese", "a.frag"):
            self.write(name, stage(name[2:]))
        self.refused("usage", "the vertex shader twice", "check", "--pipeline", "a.vert", "b.vert")
        self.refused("usage", "evaluation shader cannot follow the vertex shader", "check", "--pipeline", "a.vert", "a.tese")
        self.refused("usage", "2 inputs, but 3 of -o", "compile", "--pipeline", "a.vert", "a.frag", "-o", "1", "-o", "2", "-o", "3")
        self.refused("usage", "two outputs", "compile", "--pipeline", "a.vert", "a.frag", "-o", "1", "-o", "1")
        self.assertEqual(self.findings(self.write("a.comp", kernel())), "")


unittest.main()
