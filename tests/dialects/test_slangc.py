"""`muster slangc` beside the real slangc, on the lines of slangc.txt."""

import codecs
import re
import shlex
import subprocess
import unittest

from differential import HERE, Differential, describe_file, real_tool
from harness import SLANGC_FAILURE, WINDOWS, slang_kernel
from module_summary import Module

# Each names its build after a hash of its own.
BUILD_IDENTIFIER = re.compile(r"^[0-9a-f]{40}(?=\.dbg\.spv)")


def with_slashes(text: str) -> str:
    """On Windows, slangc writes paths with backslashes, and muster with slashes."""
    return re.sub(r"\\+", "/", text) if WINDOWS else text


def embedded_bytes(header: str) -> bytes:
    if numbers := re.findall(r"0x([0-9a-fA-F]+),", header):
        return b"".join(bytes.fromhex(number)[::-1] for number in numbers)
    pieces = re.findall(r'"((?:[^"\\]|\\.)*)"', header)
    return b"".join(codecs.decode(piece.replace("\\?", "?"), "unicode_escape").encode("latin-1") for piece in pieces)


class Slangc(Differential):
    tool_name = "slangc"
    inputs = HERE / "slang_inputs"

    def describe(self, name: str, contents: bytes) -> list[str]:
        text = contents.decode(errors="replace")
        if name.endswith(".slang-module"):
            words = ("kTaps", "twice", "\x03\x02\x23\x07", self.folder.as_posix())
            return [repr(contents[:4]), *(word for word in words if word in with_slashes(text))]
        if name.endswith(".d"):
            target, _, files = text.partition(": ")
            return [target, *sorted(map(with_slashes, shlex.split(files)))]
        if size := re.search(r"const size_t (\w+) = (\d+);", text):
            return [text.partition("=")[0], size[1], *describe_file(name, embedded_bytes(text)[: int(size[2])])]
        return [with_slashes(fact) for fact in describe_file(name, contents)]

    def facts(self, status: int, written: dict[str, bytes]) -> list[str]:
        return super().facts(status, {BUILD_IDENTIFIER.sub("HASH", name): data for name, data in written.items()})

    def flags_in_help(self) -> set[str]:
        ran = subprocess.run([real_tool("slangc"), "-h"], capture_output=True, text=True)
        text = (ran.stdout + ran.stderr).replace("-<compiler>", "-dxc").replace("<vulkan-shift>", "b")
        heads = re.findall(r"^  (-.*?): ", text, re.MULTILINE)
        names = [found for head in heads for found in re.findall(r"(?:^|[|,] )(-[\w-]+)(<?)", head)]
        return {name + ("*" if attached else "") for name, attached in names}

    def store_modules(self) -> None:
        self.write("stored.slang", "public float twice(float x) { return 2 * x; }")
        self.muster("slangc", "linktime_cfg.slang", "-o", "taps.slang-module")
        self.muster("slangc", "stored.slang", "-o", "stored.slang-module")
        (self.folder / "stored.slang").unlink()

    def test_every_line_agrees(self) -> None:
        self.store_modules()
        self.assert_every_line_agrees()

    def test_every_flag_is_covered(self) -> None:
        self.assert_every_flag_is_covered()

    def test_a_finding_fails_the_build_with_its_line(self) -> None:
        self.write("bug.slang", slang_kernel("if (id > 3) return;\nGroupMemoryBarrierWithGroupSync();"))
        line = ("slangc", "bug.slang", "-o", "bug.spv", "-reflection-json", "bug.json")
        self.assertRegex(self.muster(*line, status=SLANGC_FAILURE), r"bug.slang:5:.*\[divergent-barrier\]")
        self.assertNotIn("bug.json", self.files())
        self.muster(*line, "--no-check")

    def test_separate_debug_information_describes_the_module(self) -> None:
        self.write("a.slang", slang_kernel('printf("%u", id);'))
        self.muster("slangc", "a.slang", "-g", "-separate-debug-info", "-o", "a.spv")
        [debug_file] = [name for name in self.files() if name.endswith(".dbg.spv")]
        self.assertIn(f'OpString "{debug_file[:40]}"', self.assembly("a.spv"))
        self.assertIn("DebugLine", self.assembly(debug_file))
        whole = Module(self.read(debug_file)).code
        self.assertEqual([each for each in Module(self.read("a.spv")).code if each not in whole], [])

    def test_an_embedded_module_is_built_again(self) -> None:
        for value, style in ((1, "u16"), (2, "binary-text")):
            self.write("a.slang", slang_kernel(f"data[0] = {value};"))
            self.muster("slangc", "a.slang", "-target", "spirv", "-source-embed-style", style, "-o", "a.h")
        self.assertIn("stores Constant(TypeInt(32 0) 2)", self.describe("a.h", self.read("a.h")))

    def test_flags_for_the_optimizer_are_those_of_spirv_opt(self) -> None:
        self.muster("slangc", "warning.slang", "-Xspirv-opt", "--strip-debug", "-o", "a.spv")
        self.assertNotIn("OpName", self.assembly("a.spv"))


unittest.main()
