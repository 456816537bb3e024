"""The application runs as it would without muster, whatever goes wrong on either side."""

import json
import os
import signal
import unittest
from pathlib import Path

from harness import MUSTER, kernel
from layer_harness import APPLICATION, DIVERGENT, PLAIN, VALIDATION, LayerTest

CONSTANTS = """#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const float SCALE = 1;
layout(constant_id = 2) const int OFFSET = 0;
layout(constant_id = 3) const bool FLIP = false;
layout(constant_id = 4) const uint KEPT = 0x100;
layout(binding = 0) buffer Data { uint data[]; };
shared uint cells[gl_WorkGroupSize.x];
void main() {
    uint i = gl_LocalInvocationIndex;
    cells[i] = i == 0 ? floatBitsToUint(SCALE) : KEPT + i + OFFSET;
    barrier();
    data[i] = cells[FLIP ? gl_WorkGroupSize.x - 1 - i : i];
}"""


class Program(LayerTest):
    def test_arguments_streams_and_exit_codes_pass_through(self) -> None:
        text = self.muster("run", "-q", "--", "sh", "-c", 'cat; printf "[%s]" "$@"; exit 9', "sh", "a b", "--", "@ü", "--help", status=9, input=b"in")
        self.assertEqual(text, "in[a b][--][@ü][--help]")
        self.assertIn("made no shader", self.muster("run", "--", "true"))
        self.run_steps([], f"compute={self.shader('a.comp', DIVERGENT)}", "exit=200", status=200)
        self.assertEqual(self.rules(), ["divergent-barrier"])

    def test_findings_survive_a_crash(self) -> None:
        text = self.run_steps([], f"compute={self.shader('a.comp', DIVERGENT)}", "crash", status=128 + 9)
        self.assertEqual(self.rules(), ["divergent-barrier"])
        self.assertIn("ended by a signal: Killed", text)
        self.execute("sh", "-c", '"$0" run -- "$1" crash 2> /dev/full', MUSTER, APPLICATION, status=128 + 9, env=self.environment)

    def test_findings_survive_a_hang_however_it_is_ended(self) -> None:
        bad = self.shader("a.comp", DIVERGENT)
        for end, number, status in (os.killpg, signal.SIGKILL, -9), (os.killpg, signal.SIGINT, 130), (os.kill, signal.SIGTERM, 143):
            with self.subTest(number):
                process = self.start(["--report", "report.json"], f"compute={bad}", "await-input")
                self.read_until(process, "[divergent-barrier]")
                end(process.pid, number)
                self.assertEqual(process.wait(), status)
                self.assertEqual(len(json.loads(self.read("report.json"))["diagnostics"]), 1)

    def test_mistakes_are_refused_before_the_program_runs(self) -> None:
        program = ["--", "touch", "ran"]
        self.write("known.json", '{"version": 2, "findings": []}')
        self.refused("usage", "no program", "run")
        self.refused("io", "cannot run './nothing'", "run", "--", "./nothing", env=self.environment)
        self.refused("usage", "--report cannot be 'a.comp'", "run", "--report", "a.comp", *program)
        self.refused("usage", "overwrite the baseline", "run", "--report", "known.json", "--baseline", "./known.json", *program)
        self.refused("usage", "no file to write", "run", "--write-baseline", *program)
        self.refused("io", "known.json", "run", "--dump", "known.json/dump", *program)
        self.refused("io", "TMPDIR", "run", *program, env={"TMPDIR": f"{self.folder}/missing"})
        self.assertEqual(self.files(), ["known.json"])


class Muster(LayerTest):
    def test_a_slow_check_costs_its_verdict(self) -> None:
        text = self.run_steps(["--timeout", "0.0001", "--optimize"], "dispatch", f"compute={self.shader('a.comp', PLAIN)}", status=2)
        self.assertRegex(text, r"(?s)buffer: 7 7 7 7.*1 input could not be checked\n0 shaders optimized, 1 left unchanged")

    def test_a_crash_of_a_check_costs_one_verdict(self) -> None:
        first, second, third = self.shader("a.comp", PLAIN), self.shader("b.comp", kernel("")), self.shader("c.comp", DIVERGENT)
        process = self.start(["--wait", "-j1"], f"compute={first}", "say=ready", "await-input", f"compute={second}", f"compute={third}")
        self.read_until(process, "ready")
        children = [child for each in Path(f"/proc/{process.pid}/task").glob("*/children") for child in each.read_text().split()]
        [worker] = [child for child in children if "--layer-worker" in Path(f"/proc/{child}/cmdline").read_text()]
        os.kill(int(worker), signal.SIGKILL)
        self.assertRegex(process.communicate()[0], r"(?s)\[internal-error\].*\[divergent-barrier\].*2 entry points.*1 input could not")
        self.assertEqual(process.returncode, 3)

    def test_the_application_outlives_muster(self) -> None:
        plain = self.shader("a.comp", PLAIN)
        process = self.start([], f"compute={plain}", "say=ready", "await-input", "dispatch", f"compute={plain}")
        self.read_until(process, "ready")
        process.kill()
        self.assertIn("buffer: 7 7 7 7", process.communicate()[0])

    def test_a_muster_that_stops_answering_is_not_waited_for_and_loses_nothing(self) -> None:
        steps = f'kill -STOP $PPID; "$0" dispatch compute={self.shader("a.comp", PLAIN)} compute={self.shader("b.comp", kernel(""))}; kill -CONT $PPID'
        text = self.run_program(["--wait"], "sh", "-c", steps, APPLICATION)
        self.assertEqual((text.count("buffer: "), text.count("does not answer"), len(self.report["entryPoints"])), (2, 1, 2))


class Optimize(LayerTest):
    def test_results_are_the_same(self) -> None:
        shader = self.shader("a.comp", CONSTANTS)
        steps = ["dispatch", "constant=0,3", "constant=1,0xff800000", f"compute={shader}", "constant=2,0xffffffff", "constant=3,1", "inline", f"compute={shader}"]
        expected = "buffer: ff800000 101 102 0\nbuffer: 101 100 ff800000 0\n"
        self.assertEqual(self.execute(APPLICATION, *steps, env=self.environment), expected)
        self.assertEqual(self.run_steps(["-q", "--optimize"], *steps), expected)
        self.assertEqual(self.report["run"]["optimized"], 2)

    def test_the_driver_gets_musters_module_only_when_asked(self) -> None:
        # The layout lacks binding 5, and the validation layer below sees whether the dead store to it is still there.
        shader = self.shader("a.comp", kernel("uint none = 0; if (none != 0) other = 1;", "layout(binding = 5) buffer Other { uint other; };"))
        self.environment |= VALIDATION
        for steps in [f"compute={shader}"], ["inline", f"compute={shader}"], [f"object={shader}"]:
            with self.subTest(steps):
                self.assertIn("messenger: error VUID", self.run_steps([], "messenger", *steps))
                self.assertNotIn("messenger", self.run_steps(["--optimize"], "messenger", *steps))


unittest.main()
