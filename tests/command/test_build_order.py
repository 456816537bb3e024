"""`muster build` is never stale: the order of its steps, what it leaves behind, and what it reports."""

import os
import unittest

from harness import CommandTest, kernel

USE = kernel("data[0] = value();", "#include <muster.glsl>\nuint value() { return muster_imported(); }")
LIBRARY_STEP = '[[shader]]\nsources = ["lib*.glsl"]\noptions = ["--library"]\n'
USE_STEP = '[[shader]]\nsources = ["use.comp"]\nlibraries = ["spv/lib.glsl.spv"]\n'
TWO_RETURNS = kernel("if (gl_LocalInvocationIndex == 1u) return;\nif (data[gl_LocalInvocationIndex] == 2u) return;\nbarrier();")


def library(number: int) -> str:
    return f"#version 450\nuint value() {{ return {number}u; }}\n"


class Order(CommandTest):
    def manifest(self, *steps: str) -> None:
        self.write("muster.toml", "version = 1\n" + "".join(steps))

    def test_libraries_and_sources_come_before_their_users(self) -> None:
        self.manifest('[[shader]]\nsources = ["spv/*.comp.spv"]\noutput = "again/{name}"\n', USE_STEP, LIBRARY_STEP)
        self.write("use.comp", USE)
        for number in (222, 333, 222):
            self.write("lib.glsl", library(number))
            self.muster("build", "-j3")
            self.assertIn(f"OpConstant %uint {number}", self.assembly("spv/again/use.comp.spv"))
        self.write("lib.glsl", "broken")
        self.assertIn("0 compiled, 0 from the cache, 3 failed", self.muster("build", status=2))

    def test_an_included_output_comes_before_its_user(self) -> None:
        self.manifest('[[shader]]\nsources = ["outer.comp"]\n[[shader]]\nsources = ["inner.comp"]\noptions = ["--emit=num"]\n')
        self.write("outer.comp", kernel("data[0] = code[data[1]];", 'const uint code[] = {\n#include "spv/inner.comp.spv.inc"\n};'))
        for number in (123456, 654321):
            self.write("inner.comp", kernel(f"data[0] = {number};"))
            self.muster("build")
            self.assertIn(f" {number}\n", self.assembly("spv/outer.comp.spv"))

    def test_a_cycle_is_refused(self) -> None:
        self.write("use.comp", USE)
        self.write("lib.glsl", library(1))
        self.manifest(USE_STEP, LIBRARY_STEP, 'libraries = ["./spv/use.comp.spv"]\n')
        self.refused("manifest", "'spv/use.comp.spv' needs 'spv/lib.glsl.spv' needs 'spv/use.comp.spv'", "build")

    def test_only_its_own_orphans_are_removed(self) -> None:
        self.manifest('[[shader]]\nsources = ["*.comp"]\n')
        for name in ("gone", "edited", "stays"):
            self.write(f"{name}.comp", kernel())
        self.muster("build")
        self.muster("build", "--out-dir", "other")
        self.write("spv/edited.comp.spv", "mine now")
        self.write("spv/foreign.comp.spv", self.read("spv/gone.comp.spv"))
        (self.folder / "gone.comp").unlink()
        (self.folder / "edited.comp").unlink()
        self.assertIn("removed 1", self.muster("build"))
        self.assertEqual(self.files("spv"), ["edited.comp.spv", "foreign.comp.spv", "stays.comp.spv"])
        self.assertEqual(len(self.files("other")), 3)

    def test_a_removed_library_is_not_linked_from_its_old_output(self) -> None:
        self.manifest(USE_STEP, LIBRARY_STEP)
        self.write("use.comp", USE)
        self.write("lib.glsl", library(1))
        self.muster("build")
        (self.folder / "lib.glsl").rename(self.folder / "lib2.glsl")
        self.refused("io", "spv/lib.glsl.spv", "build")

    def test_it_reports_what_check_reports(self) -> None:
        self.manifest('[[shader]]\nsources = ["a.comp"]\n')
        self.write("a.comp", TWO_RETURNS)
        checked = self.muster("check", "-q", "a.comp", status=1)
        self.assertEqual(checked.count("[divergent-barrier]"), 2)
        self.assertIn(checked, self.muster("build", status=1))

    def test_flags_from_the_environment_count(self) -> None:
        self.manifest('[[shader]]\nsources = ["a.comp"]\n')
        self.write("a.comp", kernel("data[0] = N;"))
        for number in (41, 42):
            self.muster("build", env={**os.environ, "MUSTER_FLAGS": f"-DN={number}"})
            self.assertIn(f"OpConstant %uint {number}", self.assembly("spv/a.comp.spv"))

    def test_the_cache_keeps_what_was_used_last_within_its_size(self) -> None:
        self.manifest("cache_size = 1\n", '[[shader]]\nsources = ["a.spvasm"]\noptions = ["-g"]\n')
        self.write(".muster-cache/v1/mine.txt", "not a record")

        def build(letter: str) -> str:
            names = "".join(f'%s{n} = OpString "{letter * 50_000}{n}"\nOpSource GLSL 450 %s{n}\n' for n in range(8))
            self.write("a.spvasm", f"""OpCapability Shader\nOpMemoryModel Logical GLSL450
                OpEntryPoint GLCompute %main "main"\nOpExecutionMode %main LocalSize 1 1 1\n{names}
                %void = OpTypeVoid\n%type = OpTypeFunction %void
                %main = OpFunction %void None %type\n%start = OpLabel\nOpReturn\nOpFunctionEnd""")
            return "hit" if "0 compiled" in self.muster("build") else "miss"

        self.assertEqual([build(letter) for letter in "abacab"], ["miss", "miss", "hit", "miss", "hit", "miss"])
        self.assertLess(sum(len(self.read(f".muster-cache/{name}")) for name in self.files(".muster-cache")), 1 << 20)
        self.assertIn("v1/mine.txt", self.files(".muster-cache"))


unittest.main()
