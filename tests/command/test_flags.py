"""The flags that builds already use, and the record of those that are promised."""

import os
import re
import shlex
import unittest
from pathlib import Path

from harness import EXAMPLES, CommandTest, kernel

RESOURCES_GLSL = """#version 450
layout(binding = 1) uniform Matrices { mat3x4 transform; };
uniform sampler2D picture;
in vec2 uv;
out vec4 colour;
void main() { colour = transform * texture(picture, uv).xyz; }
"""

RESOURCES_HLSL = """
cbuffer Constants : register(b1) { float3 tint; float3x4 transform; };
Texture2D picture : register(t2);
SamplerState state : register(s2, space1);
float4 shade(float2 uv : TEXCOORD0) : SV_Target { return mul(tint, transform) * picture.Sample(state, uv); }
"""


class Flags(CommandTest):
    def interface(self, name: str) -> list[str]:
        """The version, entry points and layout decorations, without the ids that they apply to."""
        wanted = re.compile(r'Version.*|OpEntryPoint \w+|(?:Binding|DescriptorSet|Location|Offset|MatrixStride) \d+|\w+Major')
        return sorted(wanted.findall(self.assembly(name)))

    def assert_same_as(self, tool: str, *command_lines: str) -> None:
        seen = []
        for line in command_lines:
            with self.subTest(line):
                self.tool(tool, *line.split(), "-o", "theirs.spv")
                self.muster(*line.split(), "-o", "ours.spv")
                seen.append(self.interface("theirs.spv"))
                self.assertEqual(self.interface("ours.spv"), seen[-1])
        self.assertEqual(len(set(map(tuple, seen))), len(command_lines), "each line should make a difference")

    def test_glslang_command_lines(self) -> None:
        self.write("a.glsl", RESOURCES_GLSL)
        self.write("a.frag", RESOURCES_GLSL)
        common = "-V --amb --aml"
        self.assert_same_as(
            "glslang",
            f"{common} -S frag a.glsl",
            f"{common} a.frag --shift-UBO-binding frag 10 --shift-ssbo-binding 3 --target-env vulkan1.2",
            f"{common} a.frag --shift-UBO-binding vert 10 --target-env vulkan1.1 --target-env spirv1.4",
        )

    def test_glslang_numbers_preamble_and_standard_input(self) -> None:
        flags = [*"-V -l -s -t --stdin -S comp --glsl-version 460 -x".split(), "-P#define A 1", "--P", "#define B 2"]
        source = kernel("data[0] = __VERSION__ * 100 + A * 10 + B;").encode()
        self.tool("glslang", *flags, "-o", "theirs.u32", input=source)
        self.muster(*flags, "-o", "ours.u32", input=source)
        for name in ("theirs.u32", "ours.u32"):
            self.assertRegex(self.read(name).decode(), rf"(?ms)^\s*0x07230203,.*{46012:#010x}")
        self.assertIn("uint32_t named[]", self.muster(*flags, "--vn", "named", "-o", "-", input=source))

    def test_slangc_command_lines(self) -> None:
        self.write("a.hlsl", RESOURCES_HLSL)
        common = "a.hlsl -target spirv -entry shade -stage fragment"
        self.assert_same_as(
            "slangc",
            f"{common} -Wno-39001 -line-directive-mode none -minimum-slang-optimization -disable-dynamic-dispatch",
            f"{common} -matrix-layout-row-major -profile spirv_1_4 -fvk-use-scalar-layout -fvk-t-shift 16 0 -fvk-s-shift 32 all",
        )

    def test_several_entry_points(self) -> None:
        text = self.muster(EXAMPLES / "grid.slang", *"-entry vertexMain -stage vertex -entry computeMain -S -o -".split())
        self.assertEqual(re.findall(r"OpEntryPoint (\w+)", text), ["Vertex", "GLCompute"])

    def test_glslc_command_lines(self) -> None:
        self.write("a.glsl", kernel("data[0] = N;"))
        text = self.muster(*"-fshader-stage=compute --target-env=vulkan1.2 --target-spv=spv1.4 a.glsl -O -DN=1 -D N=41 -S -o -".split())
        self.assertRegex(text, r"(?s)Version: 1.4.*OpConstant %uint 41")
        self.write("b.glsl", kernel(header="#pragma shader_stage(compute)"))
        self.muster("-c", "b.glsl")
        self.assertIn("GLCompute", self.assembly("b.glsl.spv"))
        self.muster("-S", "b.glsl")
        self.assertIn(b"GLCompute", self.read("b.glsl.spvasm"))

    def test_warning_flags(self) -> None:
        self.write("a.comp", kernel(header="#extension GL_EXT_unheard_of : enable"))
        self.assertIn("a.comp:2:", self.muster("a.comp", "-o", "a.spv"))
        self.assertEqual(self.muster("a.comp", "-w", "-o", "a.spv"), "")
        self.muster("a.comp", "-Werror", "-o", "a.spv", status=2)
        self.write("a.frag", "#version 450\n#include <muster.glsl>\nvoid main() {}")
        self.assertEqual(self.muster("a.frag", "-Werror", "-o", "a.spv"), "")

    def test_response_files_and_the_environment(self) -> None:
        self.write("[a, b] c.comp", kernel("data[0] = N + M;"))
        self.write("outer", "\ufeff'[a, b] c.comp'\r\n@inner -S\r\n")
        self.write("inner", '-DN="(40 + 1)" -o -'.encode("utf-16"))
        self.assertIn("OpConstant %uint 43", self.muster("compile", "@outer", env={**os.environ, "MUSTER_FLAGS": "-DM=2"}))
        self.muster("-o", "a.spv", "--", self.write("@2x.comp", kernel()).name)
        self.write("loop", "@loop")
        self.refused("usage", "without end", "compile", "@loop")

    def test_values_stay_text(self) -> None:
        self.write("a.comp", kernel())
        for name in ("[x,y]", "-g", "a b", "%%", "++"):
            self.muster("compile", "a.comp", "-o", name)
            self.assertIn(name, self.files())

    def test_mistakes(self) -> None:
        self.write("a.comp", kernel())
        for line, cause in (
            ("compil a.comp", "did you mean 'compile'?"),
            ("compile a.comp --outdir x", "did you mean '--out-dir'?"),
            ("compile a.comp -matrix-layout-rowmajor", "did you mean '-matrix-layout-row-major'?"),
            ("compile a.comp --write-depfiles", "unknown flag '--write-depfiles'"),
            ("check a.comp --write-baseline=a.json", "takes no value"),
            ("check --write-baseline a.comp shaderz", "no file to write"),
            ("compile a.comp -gfoo", "unknown flag '-gfoo'"),
            ("compile a.comp -reflection-json a.json", "'muster slangc'"),
            ("compile a.comp -fhlsl-offsets", "'muster glslc'"),
            ("-D -e main a.comp -o a.spv", "-D cannot be '-e'"),
            ("-entry f -o f.spv -entry g -o g.spv a.slang", "both 'f.spv' and 'g.spv'"),
            ("compile a.comp -o", "-o lacks its value"),
            ("compile a.comp -fvk-b-shift 1", "-fvk-b-shift N SPACE"),
            ("compile a.comp", "no output"),
            ("compile -o a.spv", "no input"),
            ("compile a.comp -o a.spv --out-dir b", "exclude each other"),
            ("compile a.comp -o a.spv -O7", "0, 1, 2, 3, s"),
            ("compile a.comp -o a.spv -j many", "whole number"),
            ("compile a.comp -o a.spv --spec 3", "3=64"),
            ("compile a.comp -o a.spv --stage shiny", "unknown stage"),
            ("compile a.comp -o a.spv --target-env opengl", "vulkan1.0"),
            ("compile a.comp -o a.spv -target dxil", "only SPIR-V"),
            ("compile a.comp -o a.spv --emit text", "bin, asm"),
            ("build", "[[shader]]"),
        ):
            with self.subTest(line):
                self.refused("usage", cause, *shlex.split(line))

    def test_version_names_the_dependencies(self) -> None:
        self.assertRegex(self.muster("--version"), r"^muster \d.*\nSPIRV-Tools v?\d.*\nglslang \d.*\nSlang \d")

    def test_no_promised_flag_has_gone(self) -> None:
        record = (Path(__file__).parent / "promised_flags.txt").read_text()
        sections = re.findall(r"^muster (\S+)\n((?: .*\n)*)", record, re.MULTILINE)
        self.assertGreater(len(sections), 3)
        for command, flags in sections:
            listed, examples = self.muster(command, "--help").split("Examples:")
            self.assertIn(f"muster {command}", examples)
            self.assertEqual(set(flags.split()) - set(re.split(r"[\s,]+", listed)), set(), command)

    def test_no_promised_rule_has_gone(self) -> None:
        rules = (Path(__file__).parent / "promised_rules.txt").read_text().split()
        self.assertEqual(sorted(line.split()[0] for line in self.muster("explain").splitlines()), rules)


unittest.main()
