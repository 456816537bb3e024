"""The manifest and the baseline in stored/ are those of a project that was built with release 0.1.0."""

import json
import shutil
import unittest
from pathlib import Path

from harness import CommandTest

OUTPUTS = ["queue.h", "sum.comp.TILE_16.FAST_0.spv", "sum.comp.TILE_16.FAST_1.spv", "sum.comp.TILE_8.FAST_0.spv"]


class Stored(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(Path(__file__).parent / "stored", self.folder, dirs_exist_ok=True)

    def test_the_project_builds_before_and_after_its_baseline_is_migrated(self) -> None:
        self.assertEqual(self.muster("build").count("has version 1"), 1)
        self.assertEqual(self.files("out"), OUTPUTS)
        self.muster("build", "--write-baseline")
        baseline = json.loads(self.read("baseline.json"))
        self.assertEqual((set(baseline), len(baseline["findings"])), ({"version", "findings"}, 7))
        self.assertNotIn("version 1", self.muster("build"))

    def test_a_run_that_sees_a_part_keeps_the_rest(self) -> None:
        self.assertIn("they are kept", self.muster("check", "shaders/queue.slang", "--write-baseline", "baseline.json"))
        self.assertEqual(len(json.loads(self.read("baseline.json"))["fromVersion1"]), 2)
        self.muster("check", "shaders/sum.comp", "-DTILE=8", "-DSCALE=2", "--baseline", "baseline.json")


unittest.main()
