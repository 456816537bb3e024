"""For tests that run application.cpp, or another Vulkan application, on lavapipe."""

import json
import os
import subprocess
from typing import Any

from harness import BINARY_DIR, DEPENDENCY_DIR, MUSTER, Argument, CommandTest, kernel

APPLICATION = BINARY_DIR / "bin/muster_layer_application"
VALIDATION = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation", "VK_ADD_LAYER_PATH": f"{DEPENDENCY_DIR}/share/vulkan/explicit_layer.d"}

PLAIN = kernel("data[gl_LocalInvocationIndex] = 7;")
DIVERGENT = kernel("if (gl_LocalInvocationIndex > 3) return; barrier(); data[gl_LocalInvocationIndex] = 1;")
# Neighbours share a cell if PER_CELL is over 1.
RACY_BY_CONSTANT = kernel("uint i = gl_LocalInvocationIndex; cells[i / PER_CELL] = i; barrier(); data[i] = cells[0];",
                          "layout(constant_id = 0) const uint PER_CELL = 1; shared uint cells[8];")


class LayerTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "temporary").mkdir()
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("VK_")} | {
            "VK_DRIVER_FILES": f"{DEPENDENCY_DIR}/share/vulkan/icd.d",
            "LD_LIBRARY_PATH": f"{DEPENDENCY_DIR}/lib",
            "TMPDIR": f"{self.folder}/temporary",
            "XDG_DATA_HOME": f"{self.folder}/data",
            "MESA_SHADER_CACHE_DISABLE": "true",
        }

    def shader(self, name: str, source: str, *flags: str) -> str:
        """As glslang compiles it, so that muster has had no part in it."""
        self.write(name, source)
        self.tool("glslang", "--target-env", "vulkan1.3", *flags, name, "-o", f"{name}.spv")
        return f"{name}.spv"

    def run_program(self, flags: list[str], *command: Argument, status: int = 0) -> str:
        """Leaves the report in `self.report`."""
        text = self.muster("run", "--report", "report.json", *flags, "--", *command, status=status, env=self.environment)
        self.report: Any = json.loads(self.read("report.json"))
        self.assertEqual(list((self.folder / "temporary").iterdir()), [])
        return text

    def run_steps(self, flags: list[str], *steps: str, status: int = 0) -> str:
        return self.run_program(flags, APPLICATION, *steps, status=status)

    def start(self, flags: list[str], *steps: str) -> "subprocess.Popen[str]":
        """In a process group of its own, with both outputs in one pipe."""
        process = subprocess.Popen([MUSTER, "run", *flags, "--", APPLICATION, *steps], cwd=self.folder, env=self.environment, text=True,
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True)
        self.addCleanup(process.__exit__, None, None, None)
        return process

    def read_until(self, process: "subprocess.Popen[str]", text: str) -> None:
        assert process.stdout
        self.assertTrue(any(text in line for line in process.stdout), text)

    def rules(self) -> list[str]:
        return [each["rule"] for each in self.report["diagnostics"]]
