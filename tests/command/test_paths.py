"""Paths as each system spells them. On Windows they have drives and backslashes, and are long at 260 characters."""

import json
import os
import shutil
import sys
import unittest
from pathlib import Path

from harness import BINARY_DIR, MUSTER, WINDOWS, CommandTest, kernel, slang_kernel

DIVERGENT = kernel("if (gl_LocalInvocationIndex < 3) barrier();")


class Paths(CommandTest):
    def test_long_paths(self) -> None:
        deep = "/".join(["日本語 🙂 " + "x" * 60] * 6)
        self.write(f"in/{deep}/n.h", "#define N 41")
        self.write(f"in/{deep}/a.comp", kernel("data[0] = N;", '#include "n.h"'))
        self.write(f"in/{deep}/b.slang", slang_kernel("data[0] = N;", '#include "n.h"'))
        self.muster("compile", self.folder / "in", "--out-dir", "out")
        self.assertEqual(self.files("out"), [f"{deep}/a.comp.spv", f"{deep}/b.slang.spv"])
        for name in self.files("out"):
            self.assertIn("OpConstant %uint 41", self.muster(f"out/{name}", "-S", "-o", "-"))
        self.refused("usage", "also an input", f"in/{deep}/a.comp", "-o", self.folder / f"in/{deep}/n.h")

        self.write("muster.toml", f'version = 1\ncache_dir = "cache/{deep}"\n[[shader]]\nsources = ["in/**/*.comp"]\n')
        self.assertIn("1 compiled", self.muster("build"))
        self.assertIn("1 from the cache", self.muster("build"))
        self.assertEqual(self.read(f"spv/{deep}/a.comp.spv"), self.read(f"out/{deep}/a.comp.spv"))

    def test_a_file_where_a_folder_should_be(self) -> None:
        self.write("a.comp", kernel())
        self.refused("io", "Not a directory", "a.comp", "-o", "a.comp/deeper/a.spv")

    def test_an_include_whose_name_is_not_unicode_is_only_missing(self) -> None:
        self.write("a.comp", kernel(header='#include "déjà.h"').encode("latin-1"))
        self.refused("source-error", "a.comp:2:", "a.comp", "-o", "a.spv")

    def test_outputs_may_share_the_null_device(self) -> None:
        self.write("a.comp", kernel())
        self.muster("a.comp", "-o", os.devnull, "--depfile", os.devnull)
        self.assertEqual(self.files(), ["a.comp"])

    def test_sarif_has_uris(self) -> None:
        source = self.write("my shaders/a.comp", DIVERGENT)
        for path, uri in ((source, source.as_uri()), (Path("my shaders/a.comp"), "my%20shaders/a.comp")):
            [result] = json.loads(self.muster("check", path, "--format", "sarif", status=1))["runs"][0]["results"]
            self.assertEqual(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], uri)

    def test_ninja_reads_a_depfile_with_absolute_paths(self) -> None:
        self.write("a.comp", kernel("data[0] = N;", '#include "n.h"'))
        include = self.write("#1/n.h", "#define N 3")
        command = f'"{MUSTER}" a.comp "-I{include.parent}" -o a.spv --depfile a.d'
        self.write("build.ninja", f"rule muster\n  command = {command}\n  depfile = a.d\nbuild a.spv: muster a.comp\n")
        self.tool("ninja")
        escaped = include.as_posix().replace(" ", "\\ ").replace("#", "\\#")
        self.assertEqual(self.read("a.d").decode(), f"a.spv: a.comp {escaped}\n")
        self.assertIn("no work to do", self.tool("ninja"))
        later = (self.folder / "a.spv").stat().st_mtime + 10
        os.utime(self.write("#1/n.h", "#define N 41"), (later, later))
        self.tool("ninja")
        self.assertIn("OpConstant %uint 41", self.assembly("a.spv"))

    def test_the_vulkan_loader_is_given_the_layers_manifest(self) -> None:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("VK_")}
        shown = self.muster("run", "-q", "--", sys.executable, "-c", "import os; print(ascii(os.environ['VK_ADD_LAYER_PATH']))", env=environment)
        self.assertEqual(shown.strip(), ascii(str(BINARY_DIR.resolve() / "share/vulkan/explicit_layer.d/VkLayer_muster_check.json")))

    def test_a_baseline_names_a_source_that_is_not_at_hand(self) -> None:
        self.write("shaders/a.comp", DIVERGENT)
        self.muster("shaders/a.comp", "-g", "--no-check", "-o", "a.spv")
        self.muster("check", "a.spv", "--write-baseline", "baseline.json")
        self.muster(Path("shaders/a.comp"), "-g", "--no-check", "-o", "a.spv")
        shutil.rmtree(self.folder / "shaders")
        self.muster("check", "a.spv", status=1)
        self.muster("check", "a.spv", "--baseline", "baseline.json")

    if WINDOWS:

        def test_another_spelling_of_an_input_is_that_input(self) -> None:
            self.muster(self.write("a.comp", kernel()), "-o", "module.spv")
            for spelling in ("MODULE.SPV", ".\\module.spv", f"\\\\?\\{self.folder}\\module.spv"):
                with self.subTest(spelling):
                    self.refused("usage", "also an input", "module.spv", "-O", "-o", spelling)


unittest.main()
