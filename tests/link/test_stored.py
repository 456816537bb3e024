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
WIDEN = glsl("""
layout(binding = 0) buffer Data { float data[]; };
struct Range { float low, high; };
void widen(inout Range range, float by, out float size) { muster_imported(); }
void main() { Range range = Range(data[1], data[3]); widen(range, 10, data[0]); data[1] = range.high; }
""")


class Stored(LinkTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("a.comp", CALLER)

    def test_version_1_links(self) -> None:
        self.expect_results("a.comp", "6 104 2", "--link", STORED / "glsl_1.spvasm", "--link", STORED / "slang_1.spvasm")

    def test_version_1_has_no_notes_and_links_without_them(self) -> None:
        self.write("a.comp", WIDEN)
        self.expect_results("a.comp", "12 13", "--link", STORED / "widen_1.spvasm", levels=("-O1",))

    def test_version_2_keeps_directions_members_and_modes(self) -> None:
        library = ("--link", STORED / "widen_2.spvasm")
        self.write("a.comp", WIDEN)
        self.assertIn("DenormPreserve 32", self.compiled("a.comp", *library))
        for old, new in (("inout Range", "out Range"), ("low, high", "high, low")):
            self.write("a.comp", WIDEN.replace(old, new))
            self.refuses("signature-mismatch", "doesn't mean what its export means", "a.comp", *library)

    def test_a_newer_note_is_refused(self) -> None:
        self.write("newer.spvasm", (STORED / "widen_2.spvasm").read_text().replace("muster.2", "muster.3"))
        self.refuses("unsupported-version", "newer muster", "a.comp", "--link", "newer.spvasm")

    def test_a_newer_marker_is_refused(self) -> None:
        self.write("newer.spvasm", (STORED / "slang_1.spvasm").read_text().replace("1398030663", "1398030666"))
        libraries = ("--link", STORED / "glsl_1.spvasm", "--link", "newer.spvasm")
        self.refuses("unsupported-version", "newer muster", "a.comp", *libraries)


if __name__ == "__main__":
    unittest.main()
