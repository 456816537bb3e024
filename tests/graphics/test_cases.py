"""The model-labelled shaders in cases/. Line 1 is the warning or "ok", and "<- here" marks the lines at fault."""

import json
import unittest
from pathlib import Path
from typing import Any

from harness import Argument, CommandTest

FOLDER = Path(__file__).resolve().parent / "cases"
CASES = sorted(FOLDER.glob("*.*"))
TARGET = ("--target-env", "vulkan1.2")


def label_of(case: Path) -> list[str]:
    label = case.read_text("utf-8").splitlines()[0].split("expect: ")[1]
    return [] if label == "ok" else [label]


class Cases(CommandTest):
    def warnings(self, *arguments: Argument, status: int = 0) -> list[Any]:
        report = json.loads(self.muster("check", "--format", "json", *TARGET, *arguments, status=status))
        return [each for each in report["diagnostics"] if each["rule"] != "source-warning"]

    def test_each_case_has_its_one_warning_at_a_marked_line(self) -> None:
        everything = self.warnings(*CASES)
        for case in CASES:
            with self.subTest(case.name):
                found = [each for each in everything if Path(each["location"]["file"]).name == case.name]
                self.assertEqual([each["rule"] for each in found], label_of(case), found)
                lines = case.read_text("utf-8").splitlines()
                for warning in found:
                    self.assertEqual(warning["severity"], "warning")
                    self.assertIn("<- here", lines[warning["location"]["line"] - 1])
                    self.assertTrue(warning["fix"] and warning["fingerprint"])

    def test_modules_without_names_or_lines_have_the_same_rules(self) -> None:
        # Compiling takes the assertions out.
        cases = [case for case in CASES if case.suffix not in (".slang", ".hlsl") and "stated" not in case.name]
        self.muster("compile", "-O0", "--strip", *TARGET, *cases, "--out-dir", "spv")
        everything = self.warnings("spv")
        for case in cases:
            with self.subTest(case.name):
                rules = {each["rule"] for each in everything if Path(each["location"]["file"]).stem == case.name}
                self.assertEqual(list(rules), label_of(case))

    def test_notes_lead_from_the_branch_to_the_input(self) -> None:
        (warning,) = self.warnings(FOLDER / "sample_after_discard.frag")
        self.assertEqual(warning["notes"][0]["message"], "some fragments are killed here")
        self.assertEqual(warning["notes"][0]["location"]["line"], 11)
        self.assertIn("'base'", " ".join(note["message"] for note in warning["notes"]))
        self.assertIn("demote", warning["fix"])

    def test_a_mark_that_gets_lost_has_its_own_fix(self) -> None:
        (lost,) = self.warnings(FOLDER / "pixel_index_qualified_before_local.frag")
        (absent,) = self.warnings(FOLDER / "texture_chosen_by_flat_input.frag")
        self.assertIn("doesn't carry over", lost["fix"])
        self.assertNotIn("doesn't carry over", absent["fix"])
        self.assertIn("'textures'", absent["message"])
        self.assertIn("'material'", absent["notes"][-1]["message"])

    def test_the_unset_variable_is_named(self) -> None:
        for case, name in (("sum_never_initialized.comp", "'sum'"), ("array_of_sums_never_cleared.comp", "'sums'")):
            self.assertIn(name, self.warnings(FOLDER / case)[0]["message"])

    def test_a_baseline_outlasts_moved_lines_but_not_a_new_cause(self) -> None:
        text = (FOLDER / "sample_inside_mask_branch.frag").read_text("utf-8")
        self.write("mask.frag", text)
        self.warnings("-Werror", "mask.frag", status=1)
        self.muster("check", *TARGET, "--write-baseline", "known.json", "mask.frag")
        self.write("mask.frag", "\n\n" + text)
        self.warnings("-Werror", "--baseline", "known.json", "mask.frag")
        self.write("mask.frag", text.rstrip().removesuffix("}") + "if (uv.x > 0.5) colour.a = fwidth(mask);\n}\n")
        self.warnings("-Werror", "--baseline", "known.json", "mask.frag", status=1)


if __name__ == "__main__":
    unittest.main()
