"""The model-labelled shaders in cases/.

Line 1 is the verdict, a line "flags: ..." gives what the user states, and "<- barrier" marks each barrier at risk.
"""

import json
import re
import unittest
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import CommandTest


@dataclass
class Case:
    path: Path
    rule: str
    flags: tuple[str, ...]
    marked: set[int]


def read_case(path: Path) -> Case:
    lines = path.read_text("utf-8").splitlines()
    flags = re.match(r"\S+ flags: (.*)", lines[2])
    marked = {number for number, line in enumerate(lines, 1) if "<- barrier" in line}
    return Case(path, lines[0].split("expect: ")[1], tuple(flags[1].split()) if flags else (), marked)


CASES = [read_case(path) for path in sorted((Path(__file__).resolve().parent / "cases").glob("*.*"))]
BY_FLAGS: dict[tuple[str, ...], list[Case]] = defaultdict(list)
for each in CASES:
    BY_FLAGS[each.flags].append(each)


class Cases(CommandTest):
    def findings(self, flags: tuple[str, ...], inputs: list[Path], status: int) -> dict[str, list[Any]]:
        """By the name of the input."""
        report = json.loads(self.muster("check", "--check", "barriers", "--format", "json", *flags, *inputs, status=status))
        self.assertEqual({Path(entry["input"]) for entry in report["entryPoints"]}, set(inputs))
        found = defaultdict(list)
        for diagnostic in report["diagnostics"]:
            if diagnostic["severity"] == "error":
                found[Path(diagnostic["location"]["file"]).name].append(diagnostic)
        return found

    def test_each_case_has_its_verdict_at_a_marked_line(self) -> None:
        for flags, cases in BY_FLAGS.items():
            found = self.findings(flags, [case.path for case in cases], int(any(case.marked for case in cases)))
            for case in cases:
                with self.subTest(case.path.name):
                    findings = found[case.path.name]
                    self.assertEqual([each["rule"] for each in findings] or ["ok"], [case.rule], findings)
                    for finding in findings:
                        self.assertTrue(finding["notes"] and finding["fix"], finding)
                        if case.path.suffix != ".spvasm":
                            self.assertIn(finding["location"]["line"], case.marked)

    def test_divergence_has_the_same_verdict_after_optimizing(self) -> None:
        """An optimizer takes it that there are no races, and may give an undefined value any value.

        A loop that gathers all values is no longer seen as that once it is unrolled.
        """
        skipped = re.compile(r"uninitialized|without_initializer|paths_cross|share_a_block|asserted|own_value")
        cases = [case for case in BY_FLAGS[()] if case.rule != "racy-exit" and not skipped.search(case.path.name)]
        paths = [case.path for case in cases]
        self.muster("compile", "--no-check", "-O0", *paths, "--out-dir", "plain")
        self.muster("compile", "--no-check", "-O", "--strip", *paths, "--out-dir", "muster")
        (self.folder / "spirv-opt").mkdir()
        for name in self.files("plain"):
            self.tool("spirv-opt", "-O", "--skip-validation", f"plain/{name}", "-o", f"spirv-opt/{name}")
        for optimizer in ("muster", "spirv-opt"):
            modules = [Path(optimizer, path.name + ".spv") for path in paths]
            found = self.findings((), modules, status=1)
            for case, module in zip(cases, modules):
                with self.subTest(str(module)):
                    self.assertEqual({each["rule"] for each in found[module.name]} or {"ok"}, {case.rule})


if __name__ == "__main__":
    unittest.main()
