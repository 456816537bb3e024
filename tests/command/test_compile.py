"""Inputs, outputs and diagnostics of `muster compile`."""

import os
import re
import struct
import subprocess
import unittest
from collections.abc import Callable

from harness import EXAMPLES, MUSTER, WINDOWS, CommandTest, kernel, needs_posix, slang_kernel, words

DATA_GRAPH = """; Version: 1.6
OpCapability Shader
OpCapability TensorsARM
OpCapability GraphARM
OpExtension "SPV_ARM_tensors"
OpExtension "SPV_ARM_graph"
OpMemoryModel Logical GLSL450
OpDecorate %from DescriptorSet 0
OpDecorate %from Binding 0
OpDecorate %to DescriptorSet 0
OpDecorate %to Binding 1
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%sizes = OpTypeArray %uint %one
%shape = OpConstantComposite %sizes %one
%tensor = OpTypeTensorARM %uint %one %shape
%pointer = OpTypePointer UniformConstant %tensor
%signature = OpTypeGraphARM 1 %tensor %tensor
%from = OpVariable %pointer UniformConstant
%to = OpVariable %pointer UniformConstant
OpGraphEntryPointARM %copy "main" %from %to
%copy = OpGraphARM %signature
%value = OpGraphInputARM %tensor %zero
OpGraphSetOutputARM %value %zero
OpGraphEndARM
"""
# glslang takes an array of shared blocks, which SPIR-V forbids.
SHARED_BLOCKS = """#extension GL_EXT_shared_memory_block : require
shared A { uint x; } a[2];
shared B { uint y; } b;"""


class Outputs(CommandTest):
    def test_out_dir_names_each_output_after_its_input(self) -> None:
        self.write("src/a.comp", kernel())
        self.write("src/deep/b.comp.glsl", kernel())
        self.write("src/include.glsl", "not a shader")
        self.muster("compile", "src/a.comp", "-o", "c.spv")
        self.muster("compile", "src", "c.spv", "./c.spv", "--out-dir", "out")
        self.assertEqual(self.files("out"), ["a.comp.spv", "c.spv", "deep/b.comp.glsl.spv"])

    def test_a_folder_may_hold_shared_code_pragmas_and_earlier_outputs(self) -> None:
        self.write("src/a.comp", kernel())
        self.write("src/b.glsl", "\ufeff" + kernel(header="#pragma shader_stage(compute)"))
        self.write("src/shared.slang", "public float one() { return 1; }")
        self.write("src/other.comp", kernel().replace("main", "CSMain"))
        self.assertRegex(self.muster("src", "--out-dir", "src/spv"), r"^src/other.comp: note: .*\n$")
        (self.folder / "src/shared.slang").unlink()
        self.assertRegex(self.muster("check", "src"), r"(?s)^4 entry points.*other.comp: note: ")
        self.muster("compile", "src", "--out-dir", "src/spv")
        self.assertEqual(self.files("src/spv"), ["a.comp.spv", "b.glsl.spv"])
        self.write("beside/a.comp", kernel())
        for _ in range(2):
            self.muster("compile", "beside", "--out-dir", "beside")
        self.assertEqual(self.files("beside"), ["a.comp", "a.comp.spv"])

    def test_outputs_get_fitting_names_or_are_refused(self) -> None:
        self.write("a.comp", kernel())
        self.refused("usage", "-MF", "a.comp", "-o", "-", "-MD")
        self.refused("usage", "both be written", "a.comp", "-o", "a.spv", "--depfile", "./a.spv")
        self.write("b.comp", kernel())
        self.refused("usage", "a shader's source", "-o", "a.comp", "b.comp")
        self.refused("usage", "a shader's source", "-MD", "-MF", "a.comp", "b.comp", "-o", "b.spv")
        self.assertEqual(self.read("a.comp").decode(), kernel())
        self.muster("a.comp", "--out-dir", ".", "--vn", "code")
        self.assertEqual(self.files(), ["a.comp", "a.comp.spv.h", "b.comp"])

    def test_a_buffer_from_the_descriptor_heap_may_leave_a_loop_that_returns(self) -> None:
        code = """uniform DescriptorHandle<RWStructuredBuffer<uint>> handles[4];
RWStructuredBuffer<uint> data;
void mark(uint n) {
    RWStructuredBuffer<uint> found;
    for (uint i = 0;; i++) { if (data[i] == 0) return; found = handles[i]; if (found[0] > n) break; }
    found[1] = n;
}
[shader("compute")] [numthreads(8, 1, 1)] void main(uint id : SV_GroupIndex) { mark(data[9]); data[id] = 3; }"""
        self.write("a.slang", code)
        self.muster("a.slang", "-O", "-capability", "spvDescriptorHeapEXT", "--target-env", "vulkan1.3", "-o", "a.spv")
        self.assertNotIn("OpFunctionCall", self.assembly("a.spv"))

    def test_a_precompiled_slang_module_is_not_taken_for_text(self) -> None:
        self.write("numbers.slang", "public uint thirteen() { return 13; }")
        self.tool("slangc", "numbers.slang", "-o", "numbers.slang-module")
        (self.folder / "numbers.slang").unlink()
        self.write("a.slang", slang_kernel("data[0] = thirteen();", "import numbers;"))
        self.assertIn("OpConstant %uint 13", self.muster("a.slang", "-S", "-o", "-"))

    def test_bytes_do_not_depend_on_jobs_or_order(self) -> None:
        names = [self.write(f"{n}.comp", kernel(f"data[0] = {n};")).name for n in range(6)]
        names += [self.write(f"{n}.slang", slang_kernel(f"data[id] = {n};")).name for n in range(2)]
        self.muster("compile", *names, "--out-dir", "one", "-j1")
        self.muster("compile", *reversed(names), "--out-dir", "many", "-j", "3")
        for name in names:
            self.assertEqual(self.read(f"one/{name}.spv"), self.read(f"many/{name}.spv"))

    def test_standard_streams(self) -> None:
        self.write("a.comp", kernel())
        self.muster("compile", "a.comp", "-o", "a.spv")
        piped = subprocess.check_output([MUSTER, "compile", "-", "--stage", "comp", "-o", "-"], input=kernel().encode())
        self.assertEqual(piped, self.read("a.spv"))

    def test_text_forms_hold_the_same_words(self) -> None:
        self.write("a.comp", kernel())
        self.muster("a.comp", "-o", "a.spv")
        for flags, start in (("-mfmt=c", "{0x"), ("-mfmt=num", "0x"), ("--emit=header", "#pragma once")):
            text = self.muster("a.comp", flags, "-o", "-")
            self.assertTrue(text.startswith(start))
            self.assertEqual(tuple(int(n, 16) for n in re.findall("0x[0-9a-f]+", text)), words(self.read("a.spv")))
        self.assertIn("uint32_t _2d_x____[]", self.muster("a.comp", "--vn", '2d-x"; /', "-o", "-"))
        self.assertIn("OpEntryPoint GLCompute", self.muster("a.comp", "-S", "-o", "-"))

    def test_an_array_is_never_named_by_a_keyword(self) -> None:
        self.write("a.comp", kernel())
        for file, array in (("default.h", "default_"), ("main.h", "main_"), ("defaults.h", "defaults")):
            self.muster("a.comp", "-o", file)
            self.assertIn(f"uint32_t {array}[]".encode(), self.read(file))

    @needs_posix("make, and names with a colon, a bar or a backslash")
    def test_make_reads_every_name_in_a_depfile_as_a_name(self) -> None:
        self.write("a.comp", kernel("data[0] = N;", '#include "n.glsl"'))
        self.write("Makefile", "a.spv:\n\t@false\ninclude a.d\n")
        for folder in ("a;b", "a|b", "a\tb", "a\\ b", "a\\#b", "a\\;b", "a:b", "a=b", "$(a)", "50%"):
            with self.subTest(folder):
                include = self.write(f"{folder}/n.glsl", "#define N 3")
                self.muster("a.comp", "-I", folder, "-o", "a.spv", "--depfile", "a.d")
                self.execute("make", "--question")
                later = (self.folder / "a.spv").stat().st_mtime + 10
                os.utime(include, (later, later))
                self.execute("make", "--question", status=1)

    def test_depfile_escapes_paths_and_leaves_out_built_in_files(self) -> None:
        self.write("a b.comp", kernel("data[0] = N;", '#include <muster.glsl>\n#include "n.glsl"'))
        self.write("i#$/n.glsl", "#define N 3")
        self.muster("a b.comp", "-Ii#$", "-o", "a b.spv", "-MD")
        self.assertEqual(self.read("a b.spv.d"), b"a\\ b.spv: a\\ b.comp i\\#$$/n.glsl\n")
        self.assertEqual(self.muster("-M", "a b.comp", "-Ii#$", "-MT", "x"), "x: a\\ b.comp i\\#$$/n.glsl\n")
        self.assertEqual(self.muster("-M", "a b.comp", "-Ii#$", "-MT", "c:d").split()[0], "c\\:d:")
        self.muster(EXAMPLES / "grid.slang", "-o", "g.spv", "-depfile", "g.d")
        self.assertRegex(self.read("g.d"), rb"^g.spv: .*grid.slang .*grid_lines.slang\n$")

    def test_debug_information_only_with_g(self) -> None:
        for name, text in (("a.comp", kernel()), ("a.slang", slang_kernel())):
            self.write(name, text)
            self.assertNotRegex(self.muster(name, "-S", "-o", "-"), "OpLine|OpString")
            self.assertNotRegex(self.muster(name, "-S", "-g", "-g0", "-o", "-"), "OpLine|OpString")
            self.assertIn(f'OpString "{name}"', self.muster(name, "-S", "-g", "-o", "-"))

    def test_glsl_gets_the_oldest_target_that_compiles_it(self) -> None:
        self.write("old.comp", kernel())
        self.write("new.comp", kernel("data[0] = subgroupAdd(1u);", "#extension GL_KHR_shader_subgroup_arithmetic : require"))
        self.assertIn("Version: 1.0", self.muster("old.comp", "-S", "-o", "-"))
        self.assertIn("Version: 1.3", self.muster("new.comp", "-S", "-o", "-"))
        self.write("read.comp", kernel("data[0] = gl_SubgroupID;", "#extension GL_KHR_shader_subgroup_basic : require"))
        self.assertIn("Version: 1.3", self.muster("read.comp", "-S", "-o", "-"))
        self.refused("source-error", "requires SPIR-V 1.3", "new.comp", "--target-env=vulkan1.0", "-o", "x.spv")

    def test_an_extension_newer_than_the_pinned_headers_is_unsupported(self) -> None:
        name = "GL_NV_cooperative_matrix_decode_vector"
        self.write("probe.comp", kernel(header=f"#extension {name} : require"))
        self.refused("source-error", f"extension not supported: {name}", "probe.comp", "-o", "x.spv")
        self.write("optional.comp", kernel(header=f"#ifdef {name}\n#error offered\n#endif"))
        self.muster("optional.comp", "-o", "x.spv")


class Diagnostics(CommandTest):
    def test_errors_point_into_the_include(self) -> None:
        header = "c d/bad.h" if WINDOWS else "c:d/bad.h"
        self.write(header, "\nuint f() { return nothing; }\n")
        for name, text in (("a.comp", kernel), ("a.slang", slang_kernel)):
            self.write(name, text("data[0] = f();", f'#include "{header}"'))
            report = self.refused("source-error", "nothing", "compile", name, "-o", "a.spv")
            self.assertRegex(report, rf"^{header}:2:19: error: .*\n +2 \| uint f.*\n +\| {{19}}\^\n")

    def test_a_finding_has_its_line_and_writes_nothing(self) -> None:
        report = self.muster("compile", EXAMPLES / "difference_with_bug.comp", "-o", "a.spv", status=1)
        self.assertRegex(report, r"difference_with_bug.comp:15:5: error: .* \[divergent-barrier\]")
        self.assertEqual(self.files(), [])

    def test_no_escape_code_in_a_pipe(self) -> None:
        self.write("a.comp", kernel("\x1b[2J"))
        self.assertNotIn("\x1b", self.muster("a.comp", "-o", "a.spv", status=2))

    @needs_posix("a pseudo-terminal")
    def test_colour_on_a_terminal(self) -> None:
        self.write("a.comp", kernel("oops"))
        reader, terminal = os.openpty()
        subprocess.run([MUSTER, "a.comp", "-o", "a.spv"], cwd=self.folder, stderr=terminal, env={"MUSTER_SERVER": "0"})
        self.assertIn(b"\x1b[1;31merror:", os.read(reader, 4096))

    @needs_posix("a pseudo-terminal and a FIFO")
    def test_a_slow_batch_shows_its_progress_on_a_terminal_alone(self) -> None:
        os.mkfifo(self.folder / "stuck.comp")  # Nobody writes to it, so it takes until the timeout.
        self.write("é.comp", kernel())
        line = [str(MUSTER), "compile", "stuck.comp", "é.comp", "--timeout", "1.1", "-c"]
        reader, terminal = os.openpty()
        subprocess.run(line, cwd=self.folder, stderr=terminal, check=False)
        shown = os.read(reader, 1 << 16).decode()
        self.assertIn("[1/2] é.comp", shown)
        self.assertNotIn("[1/2]", self.execute(*line, status=2))

    def test_bad_input_names_its_cause(self) -> None:
        self.write("good.comp", kernel())
        self.muster("good.comp", "-o", "good.spv")
        for name, contents, rule, cause in (
            ("empty.spv", b"", "invalid-spirv", "is empty"),
            ("text.spv", b"#version 450", "invalid-spirv", "magic number"),
            ("cut.spv", self.read("good.spv")[:-1], "invalid-spirv", "not a whole"),
            ("a.spvasm", b"OpCapability Shader\nOpNonsense", "invalid-spirv", "a.spvasm:2:1"),
            ("graph.spvasm", DATA_GRAPH.encode(), "unsupported-instruction", "data graph"),
            ("newer.spv", self.read("good.spv").replace(b"\x11\0\2\0", b"\x11\0\2\0\x60\xea\0\0\x11\0\2\0", 1), "unsupported-instruction", "capability 60000"),
            ("a.txt", b"words", "usage", "language"),
            ("a.glsl", kernel().encode(), "usage", "stage"),
            ("wide.comp", kernel().encode("utf-16") + b"\x00\xdc", "io", "UTF-16"),
            ("blocks.comp", kernel("a[0].x = 1; data[0] = b.y;", SHARED_BLOCKS).encode(), "invalid-spirv", "front end's SPIR-V"),
            ("no_main.comp", b"#version 450\n", "no-entry-point", "--library"),
            ("self.comp", kernel("", '#include "self.glsl"').encode(), "limit", "nested"),
        ):
            with self.subTest(name):
                self.write("self.glsl", '#include "self.glsl"\n')
                self.write(name, contents)
                self.refused(rule, cause, "compile", name, "-o", "out.spv")
        self.refused("io", "No such file", "compile", "missing.comp", "-o", "out.spv")
        os.truncate(self.write("huge.spv", b""), (256 << 20) + 4)
        self.refused("limit", "256 MiB", "compile", "huge.spv", "-o", "out.spv")

    def test_a_fault_in_an_open_module_is_the_inputs(self) -> None:
        def module(header: str = "", size: str = "%one", notes: str = "", body: str = "") -> str:
            return f"""; Version: 1.3
                OpCapability Shader\n{header}\nOpMemoryModel Logical GLSL450
                OpEntryPoint GLCompute %main "main"\nOpExecutionModeId %main LocalSizeId %one %one {size}\n{notes}
                %void = OpTypeVoid\n%signature = OpTypeFunction %void\n%uint = OpTypeInt 32 0
                %zero = OpConstant %uint 0\n%one = OpConstant %uint 1\n%unset = OpUndef %uint
                %stage = OpSpecConstant %uint 0
                %main = OpFunction %void None %signature\n%start = OpLabel\n{body}\nOpReturn\nOpFunctionEnd"""

        asks_stage = "OpDecorate %stage SpecId 1398030663"
        device_barrier = "OpControlBarrier %one %one %zero"
        also_vertex = 'OpEntryPoint Vertex %main "vertexMain"\nOpEntryPoint'
        for cause, text in (
            ("must be constant", module(size="%unset", notes=asks_stage)),
            ("must be constant", module("OpCapability Linkage", size="%unset")),
            ("Execution Scope is limited", module(notes=asks_stage, body=device_barrier)),
            ("Execution Scope is limited", module("OpCapability Linkage", body=device_barrier)),
            ("Invalid use of function type", module(notes=asks_stage).replace('"main"', '"main" %signature')),
            # In these the validator's first error about the input is not the one about the output.
            ("Execution Scope is limited", module(notes=asks_stage, body=device_barrier).replace("OpEntryPoint", also_vertex)),
            ("Execution Scope is limited", module("OpCapability Linkage", body=f"OpKill\n%dead = OpLabel\n{device_barrier}")),
            ("is not the Entry Point", module(notes=asks_stage).replace("ModeId %main", "ModeId %stage")
             .replace("OpEntryPoint", also_vertex)),
        ):
            with self.subTest(text):
                self.write("open.spvasm", text)
                self.refused("invalid-spirv", cause, "open.spvasm", "--no-check", "-o", "out.spv")

        computed = "%none = OpSpecConstantOp %uint ISub %one %one\n%stage = "
        for notes in ("", asks_stage):
            self.write("computed.spvasm", module(size="%none", notes=notes).replace("%stage = ", computed))
            self.refused("invalid-spirv", "product of zero", "computed.spvasm", "-O", "-o", "out.spv")

        self.write("size.spvasm", module(size="%stage", notes=asks_stage).replace("%one %one", "%huge %huge")
                   .replace("%unset", "%huge = OpConstant %uint 0x80000000\n%unset"))
        self.refused("invalid-spirv", "in the compute stage: Local Size", "size.spvasm", "-o", "out.spv")
        stage = "layout(constant_id = 1398030663) const uint stage = 0u;"
        self.write("length.comp", kernel("t[data[0]] = 1; data[1] = t[data[2]];", f"{stage} shared uint t[32u - stage];"))
        self.refused("invalid-spirv", "in the compute stage: OpTypeArray Length", "length.comp", "-o", "out.spv")
        self.write("two.spvasm", module(notes=asks_stage, body="%copy = OpLoad %array %list")
                   .replace("OpEntryPoint", also_vertex)
                   .replace("%main = ", """%length = OpSpecConstantOp %uint ISub %stage %one
                       %array = OpTypeArray %uint %length\n%pointer = OpTypePointer Private %array
                       %list = OpVariable %pointer Private\n%main = """))
        self.refused("invalid-spirv", "in the vertex stage: OpTypeArray Length", "two.spvasm", "-O0", "-o", "out.spv")

        self.write("lib.spvasm", re.sub(r"Op(EntryPoint|ExecutionModeId).*", "", module(
            "OpCapability Linkage", notes='OpDecorate %main LinkageAttributes "wait" Export', body=device_barrier)))
        self.write("user.spvasm", module("OpCapability Linkage", notes='OpDecorate %wait LinkageAttributes "wait" Import',
                                         body="%call = OpFunctionCall %void %wait")
                   .replace("%main = ", "%wait = OpFunction %void None %signature\nOpFunctionEnd\n%main = "))
        report = self.refused("invalid-spirv", "Execution Scope is limited", "user.spvasm", "--link", "lib.spvasm",
                              "--no-check", "-o", "out.spv")
        self.assertRegex(report, "^lib.spvasm: error")

    def test_unstructured_flow_that_the_validator_accepts(self) -> None:
        def write(body: str) -> None:
            self.write("flow.spvasm", f"""; Version: 1.3
                OpCapability Shader\nOpMemoryModel Logical GLSL450
                OpEntryPoint GLCompute %main "main"\nOpExecutionMode %main LocalSize 1 1 1
                %void = OpTypeVoid\n%signature = OpTypeFunction %void\n%bool = OpTypeBool
                %true = OpConstantTrue %bool\n%open = OpSpecConstantTrue %bool
                %uint = OpTypeInt 32 0\n%two = OpConstant %uint 2\n%zero = OpConstant %uint 0
                %main = OpFunction %void None %signature\n%start = OpLabel\n{body}\nOpFunctionEnd""")

        write("""OpBranch %loop
            %loop = OpLabel\nOpLoopMerge %merge %loop None\nOpBranch %merge
            %merge = OpLabel\nOpBranch %loop""")
        for level in ("-O0", "-O1", "-O"):
            self.refused("invalid-spirv", "back edge", "flow.spvasm", level, "-o", "out.spv")
        self.refused("invalid-spirv", "back edge", "check", "flow.spvasm")

        write("""OpSelectionMerge %merge None\nOpBranchConditional %true %first %shared
            %first = OpLabel\nOpBranchConditional %open %second %shared
            %second = OpLabel\nOpControlBarrier %two %two %zero\nOpBranch %merge
            %shared = OpLabel\nOpControlBarrier %two %two %zero\nOpBranch %merge
            %merge = OpLabel\nOpReturn""")
        self.refused("invalid-spirv", "must have an OpSelectionMerge", "flow.spvasm", "-O", "-o", "out.spv")


class FilesAsSaved(CommandTest):
    def test_text_variants_give_the_same_bytes(self) -> None:
        macro = "#define SEVEN \\\n  7 // café"
        self.write("a.comp", kernel())
        texts = {
            "comp": kernel("data[0] = SEVEN;", '#include "INCLUDE"'),
            "slang": slang_kernel("data[0] = SEVEN;", '#include "INCLUDE"'),
            "spvasm": self.muster("a.comp", "-S", "-o", "-"),
        }
        variants: dict[str, Callable[[str], str | bytes]] = {
            "clean": lambda text: text,
            "bom": lambda text: "\ufeff" + text,
            "crlf": lambda text: text.replace("\n", "\r\n"),
            "cr": lambda text: text.replace("\n", "\r"),
            "utf16": lambda text: ("\ufeff" + text).encode("utf-16-le"),
            "utf16be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
            "unended": lambda text: text.rstrip("\n"),
        }
        for variant, change in variants.items():
            self.write(f"in/{variant}.h", change(macro + "\n"))
            for extension, text in texts.items():
                self.write(f"in/{variant}.{extension}", change(text.replace("INCLUDE", f"{variant}.h")))
                self.write(f"in/Mon déjà.{extension.upper()}", text.replace("INCLUDE", "clean.h"))
        self.muster("compile", "in", "--out-dir", "out", "-j1")
        for extension in texts:
            outputs = [self.read(f"out/{name}") for name in self.files("out") if f".{extension}." in name.lower()]
            self.assertEqual((len(outputs), len(set(outputs))), (8, 1), extension)

    def test_bytes_after_the_end_of_a_string(self) -> None:
        self.write("a.comp", kernel())
        self.muster("a.comp", "--target-env", "vulkan1.3", "-o", "clean.spv")
        self.write("dirty.spv", self.read("clean.spv").replace(b"main\0\0\0\0", b"main\0xyz"))
        self.assertIn(b"xyz", self.read("dirty.spv"))
        self.muster("compile", "clean.spv", "dirty.spv", "--out-dir", "out")
        self.assertEqual(self.read("out/dirty.spv"), self.read("out/clean.spv"))

    def test_byte_swapped_spirv(self) -> None:
        self.write("a.comp", kernel())
        self.muster("a.comp", "-o", "little.spv")
        module = words(self.read("little.spv"))
        self.write("BIG.SPV", struct.pack(f">{len(module)}I", *module))
        self.muster("compile", "little.spv", "BIG.SPV", "--out-dir", "out")
        self.assertEqual(self.read("out/BIG.SPV"), self.read("out/little.spv"))


unittest.main()
