"""`muster glslc` beside the real glslc, on the lines of glslc.txt."""

import unittest

from differential import Differential


class Glslc(Differential):
    tool_name = "glslc"

    def flags_in_help(self) -> set[str]:
        return {flag.replace("-Dmacro", "-D") for flag in super().flags_in_help()}

    def test_every_line_agrees(self) -> None:
        self.assert_every_line_agrees()

    def test_every_flag_is_covered(self) -> None:
        self.assert_every_flag_is_covered()


unittest.main()
