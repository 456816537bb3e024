"""Unsaved text, as an editor gives it, and the recipes of docs/editors-and-ci.md."""

import json
import os
import re
import unittest

from harness import MUSTER, SOURCE_DIR, CommandTest, kernel, slang_kernel

DIVERGENT = "if (gl_LocalInvocationIndex < N) barrier();"


class StdinName(CommandTest):
    def test_the_name_gives_the_language_the_includes_and_the_place(self) -> None:
        self.write("my shäders/a.comp", "what was saved")
        self.write("my shäders/n.glsl", "#define N 3\n")
        text = kernel(DIVERGENT, '#include "n.glsl"')
        report = self.muster("check", "-", "--stdin-name", "my shäders/a.comp", input=text.encode(), status=1)
        self.assertRegex(report, r"my shäders/a.comp:5.*\[divergent-barrier\]")
        self.assertIn(DIVERGENT, report)
        self.muster("check", "-", "--stdin-name", "my shäders/a.comp", input=text.replace("void main", "// muster: allow divergent-barrier\nvoid main").encode())

    def test_a_slang_file_that_was_never_saved_finds_its_modules(self) -> None:
        self.write("new/numbers.slang", "public static const uint n = 41;")
        self.muster("compile", "-", "--stdin-name", "new/a.slang", "--out-dir", "spv", input=slang_kernel("data[0] = n + 1;", "import numbers;").encode())
        self.assertIn("OpConstant %uint 42", self.assembly("spv/a.slang.spv"))

    def test_the_saved_file_is_never_touched(self) -> None:
        racy = kernel("s[gl_LocalInvocationIndex] = 1;\ndata[gl_LocalInvocationIndex] = s[7 - gl_LocalInvocationIndex];\n", "shared uint s[8];")
        self.write("a.comp", racy)
        self.muster("check", "--fix", "-", "--stdin-name", "a.comp", input=racy.encode(), status=1)
        self.refused("usage", "would overwrite", "compile", "-", "--stdin-name", "a.comp", "-o", "a.comp", input=racy.encode())
        self.assertEqual(self.read("a.comp").decode(), racy)

    def test_it_needs_standard_input(self) -> None:
        self.refused("usage", "no input is standard input", "check", self.write("a.comp", kernel()), "--stdin-name", "b.comp")


class Recipes(CommandTest):
    page = (SOURCE_DIR / "docs/editors-and-ci.md").read_text("utf-8")

    def setUp(self) -> None:
        super().setUp()
        self.environment = {**os.environ, "PATH": f"{MUSTER.parent}{os.pathsep}{os.environ['PATH']}"}
        self.write("shaders/good.comp", kernel("data[gl_GlobalInvocationID.x] = 7;"))
        self.write("shaders/shared.glsl", "#define N 3\n")
        self.bad = self.write("shaders/bäd one.comp", kernel(DIVERGENT, '#include "shared.glsl"'))

    def value_of(self, key: str) -> str:
        [value] = re.findall(rf"^[ -]*{key}: (.*)$", self.page, re.MULTILINE)
        return str(value)

    def test_vs_code(self) -> None:
        [task] = json.loads(self.page.split("// .vscode/tasks.json")[1].split("```")[0])["tasks"]
        pattern = task["problemMatcher"]["pattern"]
        for file, status, rule in ((self.bad, 1, "divergent-barrier"), (self.write("b.comp", kernel("nonsense = 1;")), 2, "source-error")):
            output = self.execute(task["command"], *(word.replace("${file}", str(file)) for word in task["args"]), env=self.environment, status=status)
            problem = next(filter(None, (re.match(pattern["regexp"], line) for line in output.splitlines())))
            self.assertEqual([problem[pattern[field]] for field in ("file", "line", "severity", "code")], [str(file), "5", "error", rule])

    def test_pre_commit(self) -> None:
        chosen = [name for name in self.files() if re.search(self.value_of("files"), name)]
        self.assertEqual(chosen, ["shaders/bäd one.comp", "shaders/good.comp"])
        self.execute(*self.value_of("entry").split(), *chosen, env=self.environment, status=1)
        self.assertEqual(self.execute(*self.value_of("entry").split(), chosen[1], env=self.environment), "")

    def test_code_scanning(self) -> None:
        self.execute("bash", "-c", self.value_of("run"), env=self.environment, status=1)
        [result] = json.loads(self.read(self.value_of("sarif_file")))["runs"][0]["results"]
        self.assertEqual((result["ruleId"], result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]), ("divergent-barrier", "shaders/b%C3%A4d%20one.comp"))


unittest.main()
