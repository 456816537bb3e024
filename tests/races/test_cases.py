"""The model-labelled shaders in cases/. Line 1 is the rule, "ok" or "depends-on-input", and "<- here" marks the faults."""

import json
import unittest
from pathlib import Path
from typing import Any

from harness import Argument, CommandTest

FOLDER = Path(__file__).resolve().parent / "cases"
CASES = sorted(FOLDER.glob("*.*"))
TARGET = ("--target-env", "vulkan1.3")
ERRORS = {"data-race", "out-of-bounds", "uninitialized-read"}


def label_of(case: Path) -> str:
    return case.read_text("utf-8").splitlines()[0].split("expect: ")[1]


class Cases(CommandTest):
    def check(self, *inputs: Argument) -> Any:
        return json.loads(self.muster("check", "--format", "json", *TARGET, *inputs, status=1))

    def assert_label(self, case: Path, findings: list[Any], verdicts: set[str]) -> None:
        label = label_of(case)
        if label == "ok":
            self.assertEqual(findings, [])
            self.assertIn(verdicts, ({"proved"}, {"none"}))
        elif label == "depends-on-input":
            self.assertEqual((findings, verdicts), ([], {"unproved"}))
        else:
            severity = "error" if label in ERRORS else "warning"
            self.assertEqual([(each["rule"], each["severity"]) for each in findings], [(label, severity)], findings)
            self.assertTrue(findings[0]["witness"]["invocations"] and findings[0]["fix"] and findings[0]["fingerprint"])

    def test_each_source_gets_its_label_at_the_marked_lines(self) -> None:
        report = self.check(*CASES)
        for case in CASES:
            with self.subTest(case.name):
                findings = [
                    each
                    for each in report["diagnostics"]
                    if Path(each["location"]["file"]).name == case.name and each["rule"] != "source-warning"
                ]
                verdicts = {each["sharedMemory"] for each in report["entryPoints"] if each["input"] == str(case)}
                self.assert_label(case, findings, verdicts)
                lines = case.read_text("utf-8").splitlines()
                for finding in findings:
                    accesses = [note for note in finding["notes"] if " it here" in note["message"]]
                    if finding["rule"] == "data-race":
                        self.assertEqual(len(accesses), 2)
                    for shown in (finding, *accesses):
                        self.assertIn("<- here", lines[shown["location"]["line"] - 1])

    def test_modules_that_another_optimizer_has_stripped_get_the_same_labels(self) -> None:
        # An optimizer takes it that no lane reads what it never wrote, so only races are certain to survive it.
        cases = [case for case in CASES if case.suffix == ".comp" and label_of(case) in ("ok", "data-race")]
        self.muster("compile", "-O0", "--no-check", *TARGET, *cases, "--out-dir", "spv")
        for case in cases:
            module = f"spv/{case.name}.spv"
            self.tool("spirv-opt", "-O", "--strip-debug", "--skip-validation", module, "-o", module)
        report = self.check("spv")
        for case in cases:
            with self.subTest(case.name):
                module = f"spv/{case.name}.spv"
                findings = [each for each in report["diagnostics"] if each["location"]["file"] == module]
                self.assert_label(case, findings, {e["sharedMemory"] for e in report["entryPoints"] if e["input"] == module})


if __name__ == "__main__":
    unittest.main()
