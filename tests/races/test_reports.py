"""Where a race goes: JSON, the reference device, baselines, comments, builds and inspect's picture."""

import json
import unittest
from pathlib import Path
from typing import Any

from harness import Argument, CommandTest

FOLDER = Path(__file__).resolve().parent / "cases"
CHUNKS = (FOLDER / "chunk_loop_with_one_barrier.comp").read_text("utf-8")
REPLAY = """#!amber
SHADER compute kernel GLSL FILE a.comp
BUFFER src DATA_TYPE float SIZE 4096 SERIES_FROM 1 INC_BY 1
BUFFER dst DATA_TYPE float SIZE 4096 FILL 0
BUFFER constants DATA_TYPE uint32 DATA {} END
PIPELINE compute pipeline
  ATTACH kernel
  BIND BUFFER src AS storage DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER dst AS storage DESCRIPTOR_SET 0 BINDING 1
  BIND BUFFER constants AS push_constant
END
RUN pipeline 1 1 1
"""


class Reports(CommandTest):
    def report(self, *arguments: Argument, status: int = 1) -> Any:
        return json.loads(self.muster("check", "--format", "json", *arguments, status=status))

    def test_the_witness_replays_on_the_reference_device(self) -> None:
        (race,) = self.report(self.write("a.comp", CHUNKS))["diagnostics"]
        witness = race["witness"]
        self.assertEqual([each["localIndex"] for each in witness["invocations"]], [0, 1])
        self.assertEqual((witness["element"], [each["name"] for each in witness["inputs"]]), ("chunk[1]", ["chunks"]))
        turns = [(each["invocation"], each["loop"]["line"], each["turn"]) for each in witness["iterations"]]
        self.assertEqual(turns, [(0, 14, 1), (0, 17, 2), (1, 14, 2)])
        self.write("a.amber", REPLAY.format(witness["inputs"][0]["value"]))
        self.assertIn(race["message"], self.muster("test", "--device", "reference", "a.amber", status=1))
        self.write("a.amber", REPLAY.format(1))
        self.muster("test", "--device", "reference", "a.amber")

    def test_an_error_counts_as_a_finding_and_what_is_unproved_only_when_strict(self) -> None:
        report = self.report(self.write("a.comp", CHUNKS))
        self.assertEqual((report["entryPoints"][0]["verdict"], report["summary"]["withFindings"]), ("findings", 1))
        scatter = FOLDER / "scatter_by_ranks_from_buffer.hlsl"
        self.assertIn("depends on indices that come from inputs", self.muster("check", "--verbose", scatter))
        self.assertEqual({each["rule"] for each in self.report("--strict", scatter)["diagnostics"]}, {"unproved"})

    def test_a_stated_subgroup_size_settles_a_warning(self) -> None:
        case = (FOLDER / "partial_sums_in_4_slots.comp", "--target-env", "vulkan1.1")
        self.assertEqual([each["rule"] for each in self.report(*case, status=0)["diagnostics"]], ["subgroup-size"])
        self.report(*case, "-Werror")
        self.assertEqual(self.report(*case, "--assume-subgroup-size", "4")["diagnostics"][0]["rule"], "out-of-bounds")
        self.assertEqual(self.report(*case, "--assume-subgroup-size", "64", status=0)["entryPoints"][0]["sharedMemory"], "proved")

    def test_a_disabled_or_allowed_race_fails_nothing_and_proves_nothing(self) -> None:
        self.write("a.comp", CHUNKS)
        self.assertEqual(self.report("a.comp", "--disable", "data-race", status=0)["entryPoints"][0]["sharedMemory"], "unproved")
        self.write("a.comp", CHUNKS.replace("// <- here", "// muster: allow data-race", 1))
        self.assertNotEqual(self.report("a.comp", status=0)["entryPoints"][0]["sharedMemory"], "proved")

    def test_a_baseline_outlasts_moved_lines_but_not_a_new_access(self) -> None:
        self.write("a.comp", CHUNKS)
        self.muster("check", "a.comp", "--baseline", "known.json", "--write-baseline")
        self.write("a.comp", CHUNKS.replace("void main", "\n\nvoid main"))
        self.muster("check", "a.comp", "--baseline", "known.json")
        self.write("a.comp", CHUNKS.replace("        barrier();\n", "        barrier();\n        distances += chunk[63u - lid];\n"))
        self.muster("check", "a.comp", "--baseline", "known.json", status=1)

    def test_builds_look_for_races_only_when_asked(self) -> None:
        self.write("a.comp", CHUNKS)
        self.muster("compile", "a.comp", "-o", "a.spv")
        self.assertIn("[data-race]", self.muster("compile", "a.comp", "--check", "all", "-o", "b.spv", status=1))
        self.write("muster.toml", 'version = 1\nout_dir = "spv"\noptions = ["--check", "all"]\n[[shader]]\nsources = ["a.comp"]\n')
        self.assertIn("[data-race]", self.muster("build", status=1))
        self.assertEqual([name for name in self.files() if name.endswith(".spv")], ["a.spv"])

    def test_the_picture_has_a_figure_for_each_stretch_and_red_only_for_a_race(self) -> None:
        racy = self.muster("inspect", "--format", "html", FOLDER / "halving_sum_read_by_all.comp")
        self.assertEqual((racy.count("<figure"), racy.count('<path class="collisions"')), (7, 1))
        self.assertIn("invocations 0 and 1 collide at sums[0]", racy)
        for name in "halving_sum_read_by_first.comp", "scatter_by_ranks_from_buffer.hlsl":
            page = self.muster("inspect", "--format", "html", FOLDER / name)
            self.assertIn('<path class="writes"', page)
            self.assertNotIn('<path class="collisions"', page)


if __name__ == "__main__":
    unittest.main()
