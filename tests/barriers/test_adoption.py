"""What a large code base needs: reports for programs, baselines, statements and summaries."""

import json
import os
import unittest
from typing import Any

from harness import CommandTest, kernel, slang_kernel

EARLY_RETURN = "if (gl_LocalInvocationIndex >= data[0]) return;\nbarrier();"
SKIPPED = "uint odd = gl_GlobalInvocationID.x & 1u;\nif (odd == 0u) barrier();"
BUG = kernel(EARLY_RETURN)
SLANG_BUG = slang_kernel("if (id > 3) GroupMemoryBarrierWithGroupSync();")
CLEAN = kernel("barrier();")


class Reports(CommandTest):
    def report(self, form: str, *arguments: str, status: int = 1) -> Any:
        """Fails if anything else is printed."""
        return json.loads(self.muster(*arguments, "--format", form, status=status))

    def test_json_has_the_chain_and_the_verdicts(self) -> None:
        self.write('a "bug".comp', BUG)
        self.write("clean.comp", CLEAN)
        report = self.report("json", "check", 'a "bug".comp', "clean.comp")
        self.assertEqual(report["version"], 1)
        (finding,) = report["diagnostics"]
        self.assertEqual(set(finding), {"rule", "severity", "message", "location", "notes", "fix", "fingerprint", "witness"})
        self.assertEqual((finding["location"]["file"], finding["location"]["line"]), ('a "bug".comp', 6))
        self.assertEqual(finding["notes"][0]["message"], "some invocations return here")
        clean = {"input": "clean.comp", "name": "main", "stage": "compute", "verdict": "proved", "barriers": 1}
        self.assertEqual(report["entryPoints"][1], {**clean, "assumptions": [], "sharedMemory": "none"})
        self.assertEqual(
            report["summary"], {"proved": 1, "provedUnderAssumptions": 0, "withFindings": 1, "failedInputs": 0, "skippedInputs": 0}
        )

    def test_stages_have_the_names_of_the_api(self) -> None:
        self.write("a.tesc", "#version 450\nlayout(vertices = 3) out;\nvoid main() { barrier(); }")
        self.assertEqual(self.report("json", "check", "a.tesc", status=0)["entryPoints"][0]["stage"], "tessellationControl")

    def test_compile_reports_findings_and_refusals(self) -> None:
        self.write("bug.comp", BUG)
        self.write("broken.comp", kernel("missing();"))
        report = self.report("json", "compile", "bug.comp", "broken.comp", "--out-dir", "out", status=2)
        self.assertEqual(report["diagnostics"][0]["rule"], "divergent-barrier")
        self.assertEqual(report["summary"]["failedInputs"], 1)
        self.refused("usage", "standard output", "compile", "bug.comp", "-o", "-", "--format", "json")

    def test_sarif_of_a_source(self) -> None:
        self.write("my shaders/é#1.comp", BUG)
        log = self.report("sarif", "check", "my shaders")
        self.assertEqual(log["version"], "2.1.0")
        (run,) = log["runs"]
        (result,) = run["results"]
        self.assertEqual([rule["id"] for rule in run["tool"]["driver"]["rules"]], [result["ruleId"]])
        self.assertEqual(result["level"], "error")
        self.assertRegex(result["partialFingerprints"]["musterCause/v2"], "^[0-9a-f]{16}$")
        place = result["locations"][0]["physicalLocation"]
        self.assertEqual(place["artifactLocation"]["uri"], "my%20shaders/%C3%A9%231.comp")
        self.assertEqual(place["region"]["startLine"], 6)
        self.assertEqual([note["id"] for note in result["relatedLocations"]], [0, 1, 2, 3])

    def test_sarif_of_a_module_points_at_the_instruction(self) -> None:
        self.muster("compile", "--no-check", "--strip", self.write("bug.comp", BUG), "-o", "bug.spv")
        (result,) = self.report("sarif", "check", "bug.spv")["runs"][0]["results"]
        offset = result["locations"][0]["physicalLocation"]["region"]["byteOffset"]
        control_barrier = 224
        self.assertEqual(self.read("bug.spv")[offset], control_barrier)
        location = self.report("json", "check", "bug.spv")["diagnostics"][0]["location"]
        self.assertEqual((location["wordOffset"], set(location)), (offset // 4, {"file", "function", "wordOffset"}))

    def test_a_folder_gets_a_summary(self) -> None:
        self.write("in/bug.comp", BUG)
        self.write("in/deep/clean.comp", CLEAN)
        self.write("in/plain.comp", kernel())
        self.write("in/trusted.comp", kernel("if (muster_assumeUniform(data[gl_LocalInvocationIndex]) > 0u) barrier();",
                                             "#include <muster.glsl>"))
        self.write("in/notes.txt", "not a shader")
        summary = "4 entry points (3 with barriers): 1 with findings\n  2 proved to reach every barrier together, 1 under assumptions\n"
        text = self.muster("check", "in", status=1)
        self.assertIn(summary, text)
        self.assertIn("assuming that assumeUniform holds at in/trusted.comp:5", text)
        self.assertNotIn(summary, self.muster("check", "in", "-q", status=1))
        listed = self.muster("check", "in/deep", "--verbose")
        self.assertIn("in/deep/clean.comp: main (compute, 1 barrier): proved to reach every barrier together; ", listed)

    def test_one_cause_in_many_permutations_is_one_finding(self) -> None:
        self.write("blur.comp", kernel("data[1 + gl_GlobalInvocationID.x] = N;\n" + EARLY_RETURN))
        for number in range(3):
            self.tool("glslang", "-V", "-g", f"-DN={number}", "blur.comp", "-o", f"blur{number}.spv")
        report = self.report("json", "check", "--check", "barriers", "blur0.spv", "blur1.spv", "blur2.spv")
        self.assertEqual((len(report["diagnostics"]), report["summary"]["withFindings"]), (1, 3))

    def test_explain(self) -> None:
        self.assertIn("A second barrier settles the load", self.muster("explain", "racy-exit"))
        self.assertIn("divergent-barrier", self.muster("explain"))
        self.refused("usage", "did you mean 'racy-exit'", "explain", "racy-exits")


class Statements(CommandTest):
    def test_a_statement_is_listed_and_leaves_the_code_alone(self) -> None:
        declaration = "layout(constant_id = 3) const bool EDGE = false;"
        self.write("a.comp", kernel(f"if (EDGE) {{ {EARLY_RETURN} }}", declaration))
        self.assertIn("--assume-spec 3=false", self.muster("check", "a.comp", status=1))
        self.muster("check", "a.comp", "--assume-spec", "3=true", status=1)
        self.assertIn("specialization constant 3 is false", self.muster("check", "a.comp", "--assume-spec", "3=false"))
        self.muster("compile", "a.comp", "--assume-spec", "3=false", "-o", "stated.spv")
        self.muster("compile", "a.comp", "--no-check", "-o", "plain.spv")
        self.assertEqual(self.read("stated.spv"), self.read("plain.spv"))

    def test_the_safe_size_may_come_from_another_constant_with_the_same_id(self) -> None:
        self.write(
            "a.comp",
            "#version 460\nlayout(constant_id = 0) const uint SIZE = 32;\nlayout(local_size_x_id = 0) in;\n"
            "void main() { if (gl_LocalInvocationID.x < min(SIZE, 32u)) barrier(); }\n",
        )
        output = self.muster("check", "--check", "barriers", "a.comp", status=1)
        self.assertIn("it is safe if local_size_x is 32", output)
        self.assertIn("with the workgroup's size = 64 x 1 x 1", output)

    def test_bad_statements_are_refused(self) -> None:
        self.write("a.comp", kernel("data[0] = SIZE;", "layout(constant_id = 3) const uint SIZE = 1;"))
        self.refused("usage", "many", "check", "a.comp", "--assume-spec", "3=many")
        self.refused("usage", "24", "check", "a.comp", "--assume-subgroup-size", "24")


class Silencing(CommandTest):
    def test_a_comment_allows_a_finding_in_source_and_in_a_module(self) -> None:
        self.write("src/a.comp", BUG.replace("barrier();", "barrier(); // muster: allow divergent-barrier\n"))
        self.assertIn("1 finding allowed by a comment", self.muster("check", "src/a.comp"))
        (result,) = json.loads(self.muster("check", "src", "--format", "sarif"))["runs"][0]["results"]
        self.assertEqual(result["suppressions"], [{"kind": "inSource"}])
        self.muster("compile", "a.comp", "-g", "-o", "a.spv", cwd=self.folder / "src")
        self.assertEqual(self.muster("compile", "src/a.spv", "-o", "b.spv", "--depfile", "-"), "b.spv: src/a.spv src/a.comp\n")
        self.write("src/a.comp", BUG)
        self.muster("check", "src/a.spv", status=1)

    def test_a_rule_can_be_turned_off(self) -> None:
        self.write("a.comp", BUG)
        self.assertEqual(self.muster("check", "-q", "a.comp", "--disable", "divergent-barrier"), "")
        self.muster("check", "a.comp", "--disable", "racy-exit,data-race", status=1)
        self.refused("usage", "did you mean 'data-race'", "check", "a.comp", "--disable", "data-races")
        self.refused("usage", "one of: divergent-barrier", "check", "a.comp", "--disable", "invalid-spirv")


class Baselines(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("project/blur/main.comp", BUG)
        self.muster("check", "project", "--write-baseline", "project/baseline.json")
        self.flags = ("--baseline", "project/baseline.json")

    def test_the_releases_baseline_accepts_what_it_did(self) -> None:
        finding = {"file": "blur/main.comp", "rule": "divergent-barrier", "fingerprint": "9c6129baa3df5df0"}
        self.write("project/baseline.json", json.dumps({"version": 1, "findings": [finding]}))
        self.write("project/clean.comp", CLEAN)
        self.assertEqual(self.muster("check", "project", "-DANY", *self.flags).count("--write-baseline"), 1)
        self.muster("check", "project", *self.flags, "--write-baseline")
        migrated = json.loads(self.read("project/baseline.json"))
        self.assertEqual((migrated["version"], set(migrated)), (2, {"version", "findings"}))
        self.assertNotIn("--write-baseline", self.muster("check", "project", *self.flags))
        self.muster("check", "project", "-DANY", *self.flags, status=1)

    def test_accepted_findings_fail_nothing(self) -> None:
        text = self.muster("check", "project", *self.flags)
        self.assertIn("1 finding accepted by the baseline", text)
        self.assertNotIn("divergent-barrier", text)
        self.muster("compile", "project/blur/main.comp", "-o", "a.spv", *self.flags)
        self.assertIn("OpControlBarrier", self.assembly("a.spv"))
        (result,) = json.loads(self.muster("check", "project", "--format", "sarif", *self.flags))["runs"][0]["results"]
        self.assertEqual(result["suppressions"], [{"kind": "external"}])

    def test_it_outlasts_edits_and_moves(self) -> None:
        self.write("project/blur/main.comp", kernel("data[3] = 1u;\n\n" + EARLY_RETURN, "\n// More lines.\n"))
        (self.folder / "project").rename(self.folder / "moved")
        self.muster("check", self.folder / "moved", "--baseline", "moved/baseline.json")
        self.muster("check", "main.comp", "--baseline", "../baseline.json", cwd=self.folder / "moved/blur")

    def test_new_findings_still_fail(self) -> None:
        for name, text in {
            "blur/main.comp": kernel(SKIPPED + "\n" + EARLY_RETURN),
            "blur/other.comp": BUG,
            "sharpen/main.comp": BUG,
        }.items():
            with self.subTest(name):
                output = self.muster("check", self.write(f"project/{name}", text), *self.flags, status=1)
                self.assertEqual(output.count("[divergent-barrier]"), 1, output)

    def assert_is_new(self, accepted: list[str], *new: list[str]) -> None:
        self.muster("check", *accepted, "--write-baseline", "b.json")
        self.muster("check", *accepted, "--baseline", "b.json")
        for arguments in new:
            self.muster("check", *arguments, "--baseline", "b.json", status=1)

    def test_a_new_caller_of_an_include_is_new(self) -> None:
        self.write("reduce.glsl", "void reduce(uint n) { for (uint i = 0; i < n; i++) barrier(); }")
        self.write("old.comp", kernel("reduce(uint(float(gl_GlobalInvocationID.x) / 8.0));", '#include "reduce.glsl"'))
        self.write("new.comp", kernel("reduce(gl_GlobalInvocationID.x);", '#include "reduce.glsl"'))
        self.assert_is_new(["old.comp"], ["new.comp"], ["old.comp", "new.comp"])

    def test_a_new_cause_or_caller_in_an_accepted_file_is_new(self) -> None:
        def write(condition: str, calls: str) -> None:
            wait = f"void wait() {{ if ({condition}) return; barrier(); }}\nvoid one() {{ wait(); }}\nvoid two() {{ wait(); }}"
            self.write("a.comp", kernel(calls, f"layout(push_constant) uniform P {{ uint rows, count; }};\n{wait}"))

        rows = "uint(float(gl_GlobalInvocationID.x) / 8.0) >= rows"
        write(rows, "one();")
        self.muster("check", "a.comp", "--write-baseline", "b.json")
        for condition, calls, status in (
            (rows, "data[0] = count;\n\none();", 0),
            (rows + " || gl_GlobalInvocationID.x >= count", "one();", 1),
            (rows, "one(); two();", 1),
        ):
            write(condition, calls)
            self.muster("check", "a.comp", "--baseline", "b.json", status=status)

    def test_a_new_permutation_or_module_is_new(self) -> None:
        self.write("a.comp", BUG)
        self.assert_is_new(["a.comp", "-DA=1", "-DB"], ["a.comp", "-DA=2", "-DB"], ["a.comp"])
        self.muster("check", "./a.comp", "-DB", "-DA=0", "-DA=1", "--baseline", "b.json")
        for folder in ("one", "two"):
            self.muster("compile", "a.comp", "--no-check", "-g", "-o", f"{folder}/a.spv")
        (self.folder / "a.comp").unlink()
        self.assert_is_new(["one/a.spv"], ["two/a.spv"])

    def test_builds_write_it_for_their_permutations(self) -> None:
        def permutations() -> list[list[str]]:
            return [each["permutation"] for each in json.loads(self.read("b.json"))["findings"]]

        self.write("a.comp", BUG)
        manifest = 'version = 1\n[[shader]]\nsources = ["a.comp"]\noptions = ["--baseline", "b.json"]\npermutations = { N = [1, 2] }'
        self.write("muster.toml", manifest)
        self.muster("build", "--write-baseline")
        self.muster("build")
        self.write("muster.toml", manifest.replace("[1, 2]", "[1, 3]"))
        self.assertIn("1 failed", self.muster("build", status=1))
        self.muster("build", "--write-baseline")
        self.muster("compile", "a.comp", "-DN=4", "-o", "a.spv", "--baseline", "b.json", "--write-baseline")
        writes = {**os.environ, "MUSTER_FLAGS": "--baseline b.json --write-baseline"}
        self.muster("glslc", "a.comp", "-DN=5", env=writes)
        self.muster("slangc", self.write("a.slang", SLANG_BUG), "-DN=6", "-target", "spirv", "-o", "a.spv", env=writes)
        self.muster("glslang", "-V", "a.comp", "-DN=7", env=writes)
        self.muster("compile", "a.comp", "-DN=4", "-M", env=writes)
        self.muster("compile", "a.comp", "-DN=3", "-c", "--disable", "divergent-barrier", env=writes)
        self.assertEqual(permutations(), [["#define N 7"], ["N=1"], ["N=3"], ["N=4"], ["N=5"], ["N=6"]])

    def test_a_namesake_is_not_accepted_from_its_own_folder(self) -> None:
        other = self.write("project/sharpen/main.comp", BUG)
        self.muster("check", other.name, "--baseline", "../baseline.json", cwd=other.parent, status=1)

    def test_a_build_notices_a_changed_baseline(self) -> None:
        group = '[[shader]]\nsources = ["blur/*.comp"]\noptions = ["--baseline", "baseline.json"]\n'
        self.write("project/muster.toml", f'version = 1\nout_dir = "spv"\n{group}')
        self.muster("build", "project")
        self.write("project/baseline.json", '{"version": 1, "findings": []}')
        self.muster("build", "project", status=1)

    def test_it_is_a_dependency_and_no_output(self) -> None:
        command = ("compile", "project/blur/main.comp", *self.flags, "-o")
        self.assertIn(" project/baseline.json", self.muster(*command, "a.spv", "--depfile", "-"))
        self.refused("usage", "also an input", *command, "project/baseline.json")

    def test_writing_drops_only_what_the_run_shows_to_be_gone(self) -> None:
        def files_after(*arguments: str) -> list[str]:
            self.muster("check", *arguments, *self.flags, "--write-baseline")
            return [each["file"] for each in json.loads(self.read("project/baseline.json"))["findings"]]

        self.write("project/b.comp", kernel(f"\n#if N == 1\n{SKIPPED}\n#elif N == 2\n{EARLY_RETURN}\n#endif\n"))
        self.assertEqual(files_after("project/b.comp", "-DN=1"), ["b.comp", "blur/main.comp"])
        self.assertEqual(files_after("project/b.comp", "-DN=2"), ["b.comp", "b.comp", "blur/main.comp"])
        self.write("project/b.comp", CLEAN)
        self.assertEqual(files_after("project/b.comp"), ["blur/main.comp"])
        (self.folder / "project/blur/main.comp").unlink()
        self.assertEqual(files_after("project/b.comp"), [])

    def test_a_byte_order_mark_and_crlf_change_nothing(self) -> None:
        text = self.read("project/baseline.json")
        self.write("project/baseline.json", b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
        self.muster("check", "project", *self.flags)
        self.write("project/baseline.json", text.decode().encode("utf-16"))
        self.muster("check", "project", *self.flags)

    def test_other_files_are_neither_read_nor_overwritten(self) -> None:
        for text, cause in {
            '{"version": 3, "findings": []}': "version 3",
            '{"version": 1, "findings": [{}]}': "not a baseline",
            '{"name": "package"}': "not a baseline",
            '{"version": 1, "fin': "not a baseline",
        }.items():
            with self.subTest(text):
                self.write("other.json", text)
                self.refused("usage", cause, "check", "project", "--baseline", "other.json")
                self.refused("usage", cause, "check", "project", "--write-baseline", "other.json")
                self.assertEqual(self.read("other.json").decode(), text)
        self.refused("io", "absent.json", "check", "project", "--baseline", "absent.json")
        self.refused("usage", "no file to write", "check", "--write-baseline", "project/blur/main.comp")

    def test_it_is_not_written_without_all_inputs(self) -> None:
        before = self.read("project/baseline.json")
        self.write("project/blur/main.comp", kernel("missing();"))
        self.refused("usage", "was not written", "check", "project", *self.flags, "--write-baseline")
        self.assertEqual(self.read("project/baseline.json"), before)


if __name__ == "__main__":
    unittest.main()
