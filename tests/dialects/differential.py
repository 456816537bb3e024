"""Runs command lines through a real tool and through `muster TOOL`, and compares all that they leave behind.

A file of lines holds one command line each, without the tool's name. `#` starts a comment, and `< FILE` at the end gives
standard input. A line can start with a mark:

    !   muster must refuse the line's first flag by name. The real tool isn't run.
    ?   Both must succeed and print something, but not the same: for --help and its like.
"""

import json
import os
import re
import shlex
import shutil
import struct
import subprocess
from collections.abc import Sequence
from pathlib import Path

from harness import DEPENDENCY_DIR, MUSTER, PROGRAM_SUFFIX, Argument, CommandTest
from module_summary import Module

HERE = Path(__file__).parent
MAGIC = b"\x03\x02\x23\x07"
HEX_WORDS = re.compile(r"0x07230203(?:\s*,\s*0x[0-9a-fA-F]{1,8})*")


def real_tool(name: str) -> Path:
    path = DEPENDENCY_DIR / ("glslc/bin" if name == "glslc" else "bin") / f"{name}{PROGRAM_SUFFIX}"
    assert path.exists(), f"{path} is missing: run 'tools/setup glslc'"
    return path


def describe_file(name: str, contents: bytes) -> list[str]:
    """Equal for two files that serve a build equally."""
    if contents.startswith(MAGIC):
        return Module(contents).summary()
    text = contents.decode(errors="replace").replace(os.linesep, "\n")
    if version := re.match(r"; SPIR-V\n; Version: (1\.\d)", text):
        command: list[Argument] = [real_tool("spirv-as"), "--target-env", f"spv{version[1]}", "-o", "-", "-"]
        return ["assembly", *describe_file(name, subprocess.run(command, input=contents, capture_output=True, check=True).stdout)]
    if numbers := HEX_WORDS.search(text):
        words = [int(word, 16) for word in numbers[0].split(",")]
        around = re.sub(r"//.*", "", text[: numbers.start()] + " WORDS " + text[numbers.end() :])
        return [" ".join(around.split()), *describe_file(name, struct.pack(f"<{len(words)}I", *words))]
    if text.startswith("// Module Version"):  # glslang's own listing.
        return [" ".join(line.split()[:2]) for line in text.splitlines() if re.search(r"Version|Capability|EntryPoint", line)]
    if name.endswith(".json"):
        return json.dumps(json.loads(text), indent=1, sort_keys=True).splitlines()
    rules = [re.fullmatch(r"(\S+): ([\w./ -]+)", line) for line in text.splitlines()]
    if rules and all(rules):  # The order of prerequisites means nothing to Make.
        return sorted(f"{rule[1]}: {Path(each)}" for rule in rules if rule for each in rule[2].split())
    return text.splitlines()


class Differential(CommandTest):
    """A test case says which tool it is about, and calls the two `assert_` methods from its tests."""

    tool_name = ""
    inputs = HERE / "inputs"
    usage_status = 1
    help_flag = "--help"
    maxDiff = None

    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(self.inputs, self.folder, dirs_exist_ok=True)

    def lines(self) -> list[str]:
        text = (HERE / f"{self.tool_name}.txt").read_text().replace("\\\n", "")
        return [line for line in text.splitlines() if line and not line.startswith("#")]

    def describe(self, name: str, contents: bytes) -> list[str]:
        return describe_file(name, contents)

    def outcome(self, program: Sequence[Argument], line: str) -> tuple[int, dict[str, bytes], str]:
        """The exit status, the files written with standard output as '-', and standard error. The files are removed."""
        words, _, source = line.partition(" < ")
        before = self.stamps(".")
        given = self.read(source) if source else b""
        ran = subprocess.run([*program, *shlex.split(words)], cwd=self.folder, input=given, capture_output=True, timeout=120)
        written = {name: self.read(name) for name in self.rewritten(".", before)}
        for name in written:
            (self.folder / name).unlink()
        if ran.stdout and ran.returncode == 0:
            written["-"] = ran.stdout
        return ran.returncode, written, ran.stderr.decode(errors="replace")

    def facts(self, status: int, written: dict[str, bytes]) -> list[str]:
        described = [f"{name}: {fact}" for name in sorted(written) for fact in ["written", *self.describe(name, written[name])]]
        return [f"exit status {status}", *described]

    def assert_agrees(self, line: str) -> None:
        ours: list[Argument] = [MUSTER, self.tool_name]
        if line.startswith("!"):
            status, written, errors = self.outcome(ours, line[1:].strip())
            self.assertEqual((status, written), (self.usage_status, {}), errors)
            self.assertRegex(errors, rf"'{re.escape(shlex.split(line[1:])[0])}.*' is not supported: (?s:.*)\nfix: ")
        elif line.startswith("?"):
            for program in (ours, [real_tool(self.tool_name)]):
                ran = subprocess.run([*program, *shlex.split(line[1:])], cwd=self.folder, capture_output=True)
                self.assertTrue(ran.stdout + ran.stderr)
                self.assertTrue(ran.returncode == 0 or program is not ours, ran.stderr)
        else:
            status, written, their_errors = self.outcome([real_tool(self.tool_name)], line)
            if status != 0 and self.tool_name == "spirv-opt":
                written = {}  # It writes its output even so, and a build would then take that for up to date.
            theirs = self.facts(status, written)
            status, written, errors = self.outcome(ours, line)
            mine = self.facts(status, written)
            differing = [f"only {who}: {fact}" for who, a, b in (("theirs", theirs, mine), ("ours", mine, theirs)) for fact in a if fact not in b]
            self.assertTrue(mine == theirs, "\n".join([*differing, their_errors, errors]))

    def assert_every_line_agrees(self) -> None:
        for line in self.lines():
            with self.subTest(line):
                self.assert_agrees(line)

    def flags_in_help(self) -> set[str]:
        """Those that start an entry of the help, with their synonyms. A name ends in * if its value is attached."""
        ran = subprocess.run([real_tool(self.tool_name), self.help_flag], capture_output=True, text=True)
        heads = re.findall(r"^ {1,3}(-\S.*?)(?: {2,}.*)?$", ran.stdout + ran.stderr, re.MULTILINE)
        names = [found for head in heads for found in re.findall(r"(?:^|[|,] )(--?[\w-]+)([=<\[{]?)", head)]
        return {name + ("*" if attached else "") for name, attached in names}

    def assert_every_flag_is_covered(self) -> None:
        used = {word for line in self.lines() for word in shlex.split(line.lstrip("!? "))[: 1 if line[0] == "!" else None]}
        flags = self.flags_in_help()
        self.assertGreater(len(flags), 30)
        covered = {flag for flag in flags for word in used if word.split("=")[0] == flag or flag.endswith("*") and word.startswith(flag[:-1])}
        self.assertEqual(flags - covered, set(), "neither tested nor refused")
