"""Large inputs and the limits, with a small stack and capped memory. Time is the benchmark's business."""

import os
import resource
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Union

import shapes

MUSTER = os.environ["MUSTER"]
STACK_BYTES = 256 << 10
MEMORY_BYTES = 768 << 20
PROCESSOR_SECONDS = 60  # Ends a run that hangs.
MAX_ID_BOUND = 4_194_303
MAX_NESTING = 1023


def cap_resources() -> None:
    resource.setrlimit(resource.RLIMIT_STACK, (STACK_BYTES, STACK_BYTES))
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))


def doubling(k: shapes.Kernel, n: int) -> None:
    k.mix(k.constant(1))
    k.end_helper("f0")
    for i in range(n):
        k.call(f"f{i}")
        k.call(f"f{i}")
        k.end_helper(f"f{i + 1}")
    k.call(f"f{n}")


def nesting_through_calls(k: shapes.Kernel, n: int) -> None:
    for i in range(n):
        merge = k.open_if(i)
        k.mix(k.load(k.word(i)), k.word(i + 1))
        if i:
            k.call(f"f{i - 1}")
        k.close(merge)
        k.end_helper(f"f{i}")
    k.call(f"f{n - 1}")


def struct_depth(k: shapes.Kernel, n: int) -> None:
    k.globals += [f"%s{i} = OpTypeStruct {f'%s{i - 1}' if i else '%uint'}" for i in range(n)]


def struct_members(k: shapes.Kernel, n: int) -> None:
    k.globals.append("%wide = OpTypeStruct" + " %uint" * n)


class Case(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.output = self.folder / "out.spv"

    def write(self, shape: shapes.Shape, size: int) -> Path:
        path = self.folder / f"{shape.__name__}.spvasm"
        path.write_text(shapes.assembly(shape, size), "utf-8")
        return path

    def muster(self, *arguments: Union[str, Path]) -> subprocess.CompletedProcess[str]:
        command = [MUSTER, *arguments]
        return subprocess.run(command, capture_output=True, text=True, preexec_fn=cap_resources, check=False)

    def assert_compiles(self, source: Path, *flags: str) -> None:
        self.output.unlink(missing_ok=True)
        done = self.muster("compile", source, "-o", self.output, *flags)
        self.assertEqual(done.returncode, 0, done.stderr[:1000])
        self.assertEqual(self.output.read_bytes()[:4], b"\x03\x02\x23\x07")

    def assert_limit(self, source: Path, *flags: str) -> None:
        self.output.write_text("earlier", "utf-8")
        done = self.muster("compile", source, "-o", self.output, *flags)
        self.assertEqual(done.returncode, 2, done.stderr[:1000])
        self.assertRegex(done.stderr, r"(?s)\[limit\].*\nfix: ")
        self.assertEqual(self.output.read_text("utf-8"), "earlier")


class Sizes(Case):
    def test_each_shape_stays_valid(self) -> None:
        for shape in shapes.SHAPES:
            for level in ("-O0", "-O1", "-O"):
                with self.subTest(shape.__name__, level=level):
                    self.assert_compiles(self.write(shape, 40), level)

    def test_each_shape_has_a_plan_and_can_be_instrumented(self) -> None:
        for shape, size in shapes.SHAPES.items():
            with self.subTest(shape.__name__):
                self.assert_compiles(self.write(shape, 40), "--instrument")
                done = self.muster("inspect", self.write(shape, size // 2), "--no-validate")
                self.assertEqual(done.returncode, 0, done.stderr[:1000])

    def test_each_shape_at_full_size(self) -> None:
        # The validator is neither linear nor free of recursion.
        for shape, size in shapes.SHAPES.items():
            with self.subTest(shape.__name__):
                self.assert_compiles(self.write(shape, size), "-O", "--no-validate")

    def test_many_files(self) -> None:
        text = shapes.assembly(shapes.calls, 1)
        sources = [self.folder / f"{i}.spvasm" for i in range(1000)]
        for source in sources:
            source.write_text(text, "utf-8")
        done = self.muster("compile", "--no-validate", *sources, "--out-dir", self.folder / "out")
        self.assertEqual(done.returncode, 0, done.stderr[:1000])
        outputs = [path.read_bytes() for path in (self.folder / "out").iterdir()]
        self.assertEqual((len(outputs), len(set(outputs))), (len(sources), 1))


class Limits(Case):
    def test_input_size(self) -> None:
        for name in ("large.spv", "large.comp", "large.slang"):
            with self.subTest(name):
                with (self.folder / name).open("wb") as file:
                    file.truncate((256 << 20) + 4)
                self.assert_limit(self.folder / name)

    def test_id_bound(self) -> None:
        self.assert_compiles(self.write(shapes.calls, 1), "-O0")
        module = self.output.read_bytes()

        def with_bound(bound: int) -> Path:
            path = self.folder / "bound.spv"
            path.write_bytes(module[:12] + struct.pack("<I", bound) + module[16:])
            return path

        for flags in ([], ["--no-validate"]):
            with self.subTest(flags=flags):
                self.assert_compiles(with_bound(MAX_ID_BOUND), "-O", *flags)
                self.assert_limit(with_bound(MAX_ID_BOUND + 1), *flags)
                self.assert_limit(with_bound(0xFFFFFFFF), *flags)

    def test_nesting(self) -> None:
        self.assert_compiles(self.write(shapes.nested_branches, MAX_NESTING), "--no-validate")
        for flags in ([], ["--no-validate"]):
            self.assert_limit(self.write(shapes.nested_branches, MAX_NESTING + 1), *flags)

    def test_the_validators_other_limits(self) -> None:
        for shape, size in ((shapes.cases, 16_384), (struct_depth, 256), (struct_members, 16_384)):
            with self.subTest(shape.__name__):
                self.assert_limit(self.write(shape, size))

    def test_nesting_after_inlining(self) -> None:
        self.assert_compiles(self.write(nesting_through_calls, MAX_NESTING), "--no-validate")
        self.assert_limit(self.write(nesting_through_calls, MAX_NESTING + 1))
        self.assert_compiles(self.write(nesting_through_calls, MAX_NESTING + 1), "-O0", "--no-check")

    def test_instructions_after_inlining(self) -> None:
        for doublings in (22, 40, 70):
            with self.subTest(doublings=doublings):
                self.assert_limit(self.write(doubling, doublings))
        self.assert_compiles(self.write(doubling, 70), "-O0", "--no-check")

    def test_a_flag_moves_the_instruction_limit(self) -> None:
        source = self.write(doubling, 10)
        self.assert_limit(source, "--max-instructions", "1000")
        self.assert_compiles(source, "--max-instructions", "100000")

    def test_more_returns_than_one_phi_can_take(self) -> None:
        self.assert_limit(self.write(shapes.returns, 33_000), "--no-validate")


if __name__ == "__main__":
    unittest.main()
