"""What findings say. messages/NAME.txt is the output for the shader NAME, which lies beside it or in cases/.

MUSTER_UPDATE_EXPECTED=1 writes them anew.
"""

import os
import pty
import re
import subprocess
import unittest
from pathlib import Path

from harness import MUSTER, CommandTest

HERE = Path(__file__).resolve().parent


class Messages(CommandTest):
    def copy(self, name: str) -> str:
        source = HERE / "messages" / name
        self.write(name, (source if source.exists() else HERE / "cases" / name).read_bytes())
        return name

    def test_findings_read_as_expected(self) -> None:
        for expected in sorted((HERE / "messages").glob("*.txt")):
            with self.subTest(expected.stem):
                output = self.muster("check", "--check", "barriers", "-q", self.copy(expected.stem), status=1)
                # Slang's warnings come first.
                findings = output[output.rfind("\n", 0, output.index(": error: ")) + 1 :]
                if os.environ.get("MUSTER_UPDATE_EXPECTED"):
                    expected.write_text(findings, "utf-8")
                self.assertEqual(findings, expected.read_text("utf-8"))

    def test_a_stripped_module_gets_a_chain(self) -> None:
        for name, steps in {
            "callee_return_two_calls_deep.comp": ["return here", "call of 'function at word", "GlobalInvocationId.x"],
            "buffer_flag_without_memory_barrier.comp": ["load of binding 1", "doesn't order buffers", "write at word"],
        }.items():
            with self.subTest(name):
                self.tool("glslang", "-V", "-g0", self.copy(name), "-o", "a.spv")
                output = self.muster("check", "--check", "barriers", "a.spv", status=1)
                self.assertRegex(output, "(?s)" + ".*".join(map(re.escape, steps)))
                self.assertRegex(output, r"a\.spv: in .*, word \d+: error")

    def test_a_terminal_gets_colour(self) -> None:
        name = self.copy("bounds_return_before_barrier.comp")
        for no_colour in ("", "1"):
            screen, terminal = pty.openpty()
            environment = {**os.environ, "NO_COLOR": no_colour}
            command = [str(MUSTER), "check", "-q", name]
            subprocess.run(command, stderr=terminal, cwd=self.folder, env=environment, check=False)
            self.assertEqual(b"\x1b[" in os.read(screen, 4096), not no_colour)
            os.close(screen)
            os.close(terminal)


if __name__ == "__main__":
    unittest.main()
