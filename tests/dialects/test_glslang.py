"""`muster glslang` beside the real glslang, on the lines of glslang.txt."""

import unittest

from differential import Differential


class Glslang(Differential):
    tool_name = "glslang"

    def test_every_line_agrees(self) -> None:
        self.assert_every_line_agrees()

    def test_every_flag_is_covered(self) -> None:
        self.assert_every_flag_is_covered()


unittest.main()
