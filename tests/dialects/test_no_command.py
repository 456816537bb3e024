"""Lines of other tools that are given to muster with no command, and muster's own flags within a dialect."""

import os
import shlex
import shutil
import unittest

from differential import HERE, Differential, real_tool
from harness import MUSTER, kernel
from module_summary import Module

HANG = kernel("if (gl_LocalInvocationIndex == 0) barrier();")


def interface(module: bytes) -> list[str]:
    """muster's own defaults inline, and so show more stored constants, and they embed other text."""
    facts = Module(module).summary()
    return [fact for fact in facts if not fact.startswith(("OpSource", "OpModuleProcessed", "stores"))]


class NoCommand(Differential):
    def assert_like(self, tool: str, line: str, renamed: dict[str, str] | None = None) -> None:
        with self.subTest(line):
            their_status, theirs, _ = self.outcome([real_tool(tool)], line)
            status, ours, errors = self.outcome([MUSTER], line)
            self.assertEqual(status, 2 if their_status else 0, errors)
            self.assertEqual(
                {name: interface(module) for name, module in ours.items()},
                {(renamed or {}).get(name, name): interface(module) for name, module in theirs.items()},
            )

    def test_lines_of_glslc(self) -> None:
        for line in (
            "pragma_beats_extension.vert -o out.spv",
            "-fshader-stage=vert -fentry-point=VSMain -finvert-y -ftexture-binding-base 10 -fsampler-binding-base 20 "
            "-fubo-binding-base 30 registers.hlsl -o out.spv",
            "-fentry-point=other plain.frag -o out.spv",
            "draw_buffers.frag -o out.spv",
            "plain.frag",
        ):
            self.assert_like("glslc", line)
        renamed = {"first.spv": "first.glsl.spv", "second.spv": "second.glsl.spv"}
        self.assert_like("glslc", "-c -fshader-stage=frag first.glsl -fshader-stage=vert second.glsl", renamed)
        self.assert_like("glslc", "-c plain.frag -fshader-stage=vert second.glsl", renamed)

    def test_lines_of_glslang(self) -> None:
        for line in (
            "-V plain.frag",
            "-V -e other plain.frag -o out.spv",
            "-V -g0 plain.frag -o out.spv",
            "-V pragma_beats_extension.vert -o out.spv",
            "-V draw_buffers.frag limits.conf -o out.spv",
            "-V backslash/m.comp -o out.spv",
            "-V -R --amb --aml loose_uniforms.comp -o out.spv",
            "-V -l mismatch.vert mismatch.frag",
            "-V -l mismatch.vert mismatch.frag -o out.spv",
            "-V calls.frag defines.frag -o out.spv",
            "-V -e shade --suavb 10 1 kinds.frag.hlsl -o out.spv",
        ):
            self.assert_like("glslang", line)

    def test_lines_of_slangc(self) -> None:
        shutil.copytree(HERE / "slang_inputs", self.folder, dirs_exist_ok=True)
        self.assert_like("slangc", "generic_entries.slang -target spirv -entry k1 -specialize A -entry k2 -specialize B -o out.spv")
        self.assert_like("slangc", "unit_main.slang unit_helper.slang -target spirv -o out.spv")
        self.muster("linktime_cfg.slang", "-o", "out.slang-module")
        self.assertTrue(self.read("out.slang-module").startswith(b"RIFF"))
        for level, embeds_source in (("-g1", False), ("-g2", True)):
            text = self.muster("commented.slang", "-target", "spirv-asm", level, "-o", "-")
            self.assertEqual(("OpLine" in text or "DebugLine" in text, "numthreads" in text), (True, embeds_source))

    def test_includes_are_found_as_the_tool_finds_them(self) -> None:
        stored = []
        for tool, flag in (("glslang", "-V"), ("glslc", "-O0")):
            line = f"{flag} nested/m.comp -Inested/I -o out.spv"
            for program in (real_tool(tool), MUSTER):
                facts = Module(self.outcome([program], line)[1]["out.spv"]).summary()
                stored.append([fact for fact in facts if fact.startswith("stores")])
        self.assertEqual((stored[1], stored[3]), (stored[0], stored[2]))
        self.assertNotEqual(stored[0], stored[2])

    def test_own_defaults_stay(self) -> None:
        def assembly(line: str) -> str:
            return self.muster(*shlex.split(line), "-S", "-o", "-")

        self.assertNotIn("OpFunctionCall", assembly("unused.frag -fnan-clamp"))
        self.assertIn("OpName", assembly("unused.frag -O"))
        self.assertIn('"other"', assembly("plain.frag --entry other"))
        self.assertIn("Fragment", assembly("first.glsl -fshader-stage=frag"))
        self.assertIn("uint_32", assembly("compile draw_buffers.frag"))
        self.write("wide.frag", "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { float a[gl_MaxDrawBuffers - 20]; }")
        self.assertIn("Fragment", assembly("wide.frag"))
        self.muster("-V", "-c", "plain.frag", "unused.frag")
        self.assertLessEqual({"plain.frag.spv", "unused.frag.spv"}, set(self.files()))
        both = "-fshader-stage=vert -fentry-point=VSMain -ftexture-binding-base 10 -fvk-t-shift 16 0 registers.hlsl -w"
        self.assertIn("Binding 16", assembly(both))

    def test_refusals_name_the_way(self) -> None:
        self.refused("usage", "'muster glslc ...' or 'muster glslang ...'", "-E", "macros.comp")
        for line in ("-T ps_6_0 -E main a.hlsl", "-spirv a.hlsl -Fo a.spv", "compile -fspv-target-env=vulkan1.2 a.hlsl"):
            self.refused("usage", "muster spirv-opt --legalize-hlsl", *line.split())
        self.assertIn("dxc -spirv", self.muster("glslc", "-Fo", "a.spv", status=1))

    def test_a_dialect_checks_and_takes_musters_flags(self) -> None:
        self.write("hang.comp", HANG)
        self.assertIn("[divergent-barrier]", self.muster("glslc", "hang.comp", status=1))
        self.assertIn("[divergent-barrier]", self.muster("glslang", "-V", "hang.comp", status=2))
        self.assertEqual([name for name in self.files() if name.endswith(".spv")], [])
        self.muster("glslc", "hang.comp", "--no-check")
        self.assertIn("[divergent-barrier]", self.muster("spirv-opt", "-O", "a.spv", "-o", "a.spv", status=1))
        before = self.read("a.spv")
        self.muster("spirv-opt", "--strip-debug", "a.spv", "-o", "a.spv", env={**os.environ, "MUSTER_FLAGS": "--no-check"})
        self.assertLess(len(self.read("a.spv")), len(before))


class RawText(Differential):
    """Comments, strings and skipped lines decide nothing."""

    def head(self, *arguments: str) -> str:
        return "".join(line for line in self.muster("compile", *arguments, "-S", "-o", "-").splitlines() if "Version:" in line or "OpEntryPoint" in line)

    def test_the_stage_comes_from_the_preprocessor(self) -> None:
        self.assertIn("Fragment", self.head("stage_pragma_under_ifdef.glsl"))
        self.assertIn("Vertex", self.head("stage_pragma_under_ifdef.glsl", "-DVS"))
        self.write("stage.h", "# pragma shader_stage ( compute )\n")
        self.write("a.vert", '#version 450\n/*\n#pragma shader_stage(fragment)\n*/\n#include "stage.h"\nvoid main() {}')
        self.assertIn("GLCompute", self.head("a.vert"))
        self.write("b.glsl", "#version 450\n#pragma shader_stage(vertex)\n#pragma shader_stage(compute)\nvoid main() {}")
        self.refused("source-error", "both vertex and compute", "compile", "b.glsl", "-o", "b.spv")

    def test_the_language_and_main_come_from_the_preprocessor(self) -> None:
        self.write("a.txt", "// A licence\n#version 450\n#pragma shader_stage(compute)\n#define ENTRY main\nvoid ENTRY() {}")
        self.assertIn("GLCompute", self.head("a.txt"))
        self.write("b.glsl", "// void main() {}\n#if 0\nvoid main() {}\n#endif\nfloat f() { return undeclared; }")
        self.refused("no-entry-point", "no entry point", "compile", "b.glsl", "--stage", "comp", "-o", "b.spv")
        self.write("c.glsl", "#define ENTRY main\nvoid\nENTRY\n() {}")
        self.refused("usage", "stage", "compile", "c.glsl", "-o", "c.spv")

    def test_the_version_comes_from_the_code(self) -> None:
        self.assertIn("Version: 1.0", self.head("-g", "comment_names_extension.comp"))
        # Only a newer target allows this, and glslang's error doesn't say so.
        ballot = "#extension GL_KHR_shader_subgroup_ballot : require"
        self.write("a.comp", kernel("data[0] = subgroupBroadcast(data[1], data[2]);", ballot))
        self.assertIn("Version: 1.5", self.head("a.comp"))
        self.write("a.spvasm", self.read("simple.spvasm").replace(b"%void =", b'%text = OpString "; Version: 1.5"\n%void ='))
        self.assertIn("; Version: 1.0 ", self.head("a.spvasm"))

    def test_embedded_comments_stay_as_written(self) -> None:
        self.write("a.comp", kernel(header="// Use GL_EXT_split_barrier one day"))
        self.assertIn("// Use GL_EXT_split_barrier one day", self.muster("compile", "-g", "a.comp", "-S", "-o", "-"))

    def test_readonly_blocks_that_are_no_buffers(self) -> None:
        self.assertIn("GLCompute", self.head("readonly_push_constants.comp"))
        record = "layout(shaderRecordEXT) readonly buffer Record { uint id; };\nlayout(binding = 0) buffer Data { uint data; };"
        self.write("a.rgen", f"#version 460\n#extension GL_EXT_ray_tracing : require\n{record}\nvoid main() {{ data = id; }}")
        self.assertIn("RayGeneration", self.head("a.rgen"))


unittest.main()
