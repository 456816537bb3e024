"""Libraries that users have stored keep linking, and those of a newer muster are refused."""

import unittest
from pathlib import Path

from linking import LinkTest, glsl

STORED = Path(__file__).resolve().parent / "stored"
CALLER = glsl("""
layout(binding = 0) buffer Data { float data[]; };
struct Pair { float a, b; };
float fromGlsl(Pair pair, inout float total) { return muster_imported(); }
void main() {
    Pair pair = Pair(data[2], data[3]);
    data[0] = fromGlsl(pair, data[1]);
    data[2] = pair.a;
}
""")


class Stored(LinkTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("a.comp", CALLER)

    def test_version_1_links(self) -> None:
        self.expect_results("a.comp", "6 104 2", "--link", STORED / "glsl_1.spvasm", "--link", STORED / "slang_1.spvasm")

    def test_a_newer_marker_is_refused(self) -> None:
        self.write("newer.spvasm", (STORED / "slang_1.spvasm").read_text().replace("1398030663", "1398030666"))
        libraries = ("--link", STORED / "glsl_1.spvasm", "--link", "newer.spvasm")
        self.refuses("unsupported-version", "newer muster", "a.comp", *libraries)


if __name__ == "__main__":
    unittest.main()
