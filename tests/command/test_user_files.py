"""No file of the user's is overwritten, and none in a folder is skipped in silence."""

import json
import posixpath
import re
import unittest
from typing import Any

from harness import MUSTER, SOURCE_DIR, WINDOWS, CommandTest, kernel, needs_posix, tool_path

DIVERGENT = kernel("if (gl_LocalInvocationIndex < 3) barrier();")


class Overwriting(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("a.comp", kernel())
        self.muster("a.comp", "-o", "x.spv")

    def assert_kept(self, name: str, *arguments: str) -> None:
        before = self.read(name)
        self.refused("usage", "would overwrite", *arguments)
        self.assertEqual(self.read(name), before)

    def test_a_file_that_is_no_earlier_output_stays(self) -> None:
        for name in ("a.hlsli", "a.glslh", "a.amber", "muster.toml", "main.cpp", "common.h", "notes", "a.spvasm"):
            with self.subTest(name):
                self.write(name, "// Mine\nconst uint magic = 0x07230203;\n")
                self.assert_kept(name, "compile", "x.spv", "-o", name)
                self.assert_kept(name, "compile", "x.spv", "-o", "y.spv", "--depfile", name)
        self.write("Makefile", "all: a.spv\n\ttrue\n")
        self.assert_kept("Makefile", "compile", "x.spv", "-o", "y.spv", "--depfile", "Makefile")
        self.assert_kept("muster.toml", "inspect", "x.spv", "-o", "muster.toml")

    def test_earlier_outputs_are_replaced(self) -> None:
        self.write("b.comp", kernel("data[1] = 8;"))
        self.tool("glslang", "-V", "b.comp", "--vn", "code", "-o", "theirs.h")
        for name in ("theirs.h", "ours.h", "ours.spvasm", "ours.frag", "no extension"):
            with self.subTest(name):
                self.muster("compile", "x.spv", "-o", name, "--depfile", "list")
                before = self.read(name)
                self.muster("compile", "x.spv", "--strip", "-o", name, "--depfile", "list")
                self.assertNotEqual(self.read(name), before)

    @needs_posix("symbolic links")
    def test_a_source_behind_a_link_stays(self) -> None:
        self.write("other.comp", kernel())
        (self.folder / "o.spv").symlink_to("other.comp")
        self.assert_kept("other.comp", "compile", "a.comp", "-o", "o.spv")

    def test_the_assembly_that_a_module_came_from_stays(self) -> None:
        self.write("x.spvasm", self.tool("spirv-dis", "x.spv") + "; My own remark\n")
        self.assert_kept("x.spvasm", "-S", "x.spv")
        (self.folder / "x.spvasm").unlink()
        self.muster("-S", "x.spv")
        self.muster("-S", "x.spv", "--strip")
        self.assertNotIn(b"OpName", self.read("x.spvasm"))

    def test_a_header_that_another_step_includes_stays(self) -> None:
        self.write("common.h", "#define N 3\n")
        self.write("b.comp", kernel("data[0] = N;", '#include "common.h"'))
        steps = '[[shader]]\nsources = ["a.comp"]\noutput = "common.h"\n[[shader]]\nsources = ["b.comp"]\n'
        self.write("muster.toml", f'version = 1\nout_dir = "."\n{steps}')
        self.assert_kept("common.h", "build")

    def test_arrays_get_names_of_their_own(self) -> None:
        def arrays(folder: str) -> list[str]:
            return [re.findall(r"uint32_t (\w+)\[", self.read(f"{folder}/{name}").decode())[0] for name in self.files(folder)]

        for name in ("x/blur", "y/blur", "y/edge", "z/a-b", "z/a_b"):
            self.write(f"in/{name}.comp", kernel())
        self.muster("compile", "in", "--emit", "header", "--out-dir", "out")
        self.assertEqual(arrays("out")[:3], ["x_blur_comp_spv", "y_blur_comp_spv", "edge_comp_spv"])
        self.assertEqual(len(set(arrays("out"))), 5)
        self.write("muster.toml", 'version = 1\n[[shader]]\nsources = ["in/**/*.comp"]\noptions = ["--emit=header"]\n')
        self.muster("build")
        self.assertEqual(arrays("spv"), arrays("out"))
        self.muster("build", "--emit-ninja")
        self.assertIn(b"--variable-name y_blur_comp_spv", self.read("build.ninja"))

        calls = "".join(f"muster_add_shaders(game SOURCES in/{each}/blur.comp OUTPUT_DIRECTORY spv/{each} EMBED)\n" for each in "xy")
        start = f'cmake_minimum_required(VERSION 3.21)\nproject(game NONE)\ninclude("{SOURCE_DIR.as_posix()}/cmake/muster_add_shaders.cmake")\n'
        self.write("CMakeLists.txt", start + calls)
        ninja = ("-GNinja", f"-DCMAKE_MAKE_PROGRAM={tool_path('ninja')}")
        self.tool("cmake", "-B", "build", f"-DMUSTER_EXECUTABLE={MUSTER}", *(ninja if WINDOWS else ()))
        self.tool("cmake", "--build", "build")
        self.assertEqual(arrays("build/spv"), ["blur_comp_spv", "spv_y_blur_comp_spv"])


class Folders(CommandTest):
    def report(self, *arguments: str, status: int) -> Any:
        return json.loads(self.muster("check", "in", "--format", "json", *arguments, status=status))

    def test_glsl_files_are_checked_or_refused_or_counted(self) -> None:
        self.write("in/ok.vert", "#version 450\nvoid main() { gl_Position = vec4(0); }")
        self.write("in/reduce.glsl", DIVERGENT)
        self.write("in/include.glsl", "// void main() {}\n#if 0\nvoid main() {}\n#endif\nTYPE f() { return ONE; }")
        self.write("in/notes.txt", "")
        if WINDOWS:  # Few users may make a link there.
            self.write("in/link", "")
        else:
            (self.folder / "in/link").symlink_to(self.folder)
        staged = self.report("--stage", "comp", status=1)
        self.assertEqual([each["stage"] for each in staged["entryPoints"]], ["vertex", "compute"])
        self.assertEqual(staged["summary"]["skippedInputs"], 3)
        (error,) = self.report(status=2)["diagnostics"]
        self.assertEqual((error["rule"], error["location"]["file"]), ("usage", "in/reduce.glsl"))
        self.assertIn("3 files skipped", self.muster("check", "in", status=2))

    def test_a_template_with_main_belongs_to_those_who_include_it(self) -> None:
        self.write("in/body.glsl", "void main() { data[0] = N; }")
        self.write("in/use.comp", '#version 450\n#define N 1\nlayout(binding = 0) buffer D { uint data[]; };\n#include "body.glsl"\n')
        self.assertEqual(self.report(status=0)["summary"]["skippedInputs"], 1)

    def test_one_bad_file_costs_that_file(self) -> None:
        self.write("in/ok.comp", kernel(""))
        self.write("in/broken.glsl", kernel().encode("utf-16") + b"\x00\xdc")
        self.write("in/cut.comp", kernel().encode("utf-16")[:-1])
        self.write("in/user.comp", kernel("", '#include "../broken.h"'))
        self.write("broken.h", b"\xff\xfe\x00\xdc")
        report = self.report(status=2)
        self.assertEqual([each["input"] for each in report["entryPoints"]], ["in/ok.comp"])
        files = sorted(posixpath.normpath(each["location"]["file"]) for each in report["diagnostics"])
        self.assertEqual(files, ["broken.h", "in/broken.glsl", "in/cut.comp"])

    @needs_posix("symbolic links")
    def test_a_broken_link_costs_that_file(self) -> None:
        self.write("in/ok.comp", kernel(""))
        (self.folder / "in/gone.comp").symlink_to("nowhere")
        report = self.report(status=2)
        self.assertEqual([each["input"] for each in report["entryPoints"]], ["in/ok.comp"])
        self.assertEqual([each["location"]["file"] for each in report["diagnostics"]], ["in/gone.comp"])


unittest.main()
