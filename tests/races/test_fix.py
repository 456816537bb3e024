"""`muster check --fix`, on sources as people save them."""

import json
import re
import unittest
from pathlib import Path

from harness import CommandTest

FOLDER = Path(__file__).resolve().parent / "cases"
MIRROR = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
shared float tile[64]; // café
void main() {
\tuint lane = gl_LocalInvocationIndex;
\ttile[lane] = data[gl_GlobalInvocationID.x];
\tdata[gl_GlobalInvocationID.x] = tile[63 - lane];
}
"""
MENDED = MIRROR.replace("\tdata[", "\tbarrier();\n\tdata[")


class Fix(CommandTest):
    def test_each_language_gets_the_barrier_for_its_memory(self) -> None:
        for name, (before, barrier) in {
            "chunk_loop_with_one_barrier.comp": ("    }\n    dst[", "        barrier();\n"),
            "device_barrier_for_groupshared.hlsl": (None, "    GroupMemoryBarrierWithGroupSync();\n"),
            "group_barrier_for_buffer.hlsl": (None, "    DeviceMemoryBarrierWithGroupSync();\n"),
            "callee_stores_same_field.slang": (None, "    GroupMemoryBarrierWithGroupSync();\n"),
        }.items():
            with self.subTest(name):
                text = (FOLDER / name).read_text("utf-8")
                self.assertIn("fixed: inserted", self.muster("check", "--fix", self.write(name, text)))
                lines = self.read(name).decode().splitlines(keepends=True)
                self.assertIn(text, ["".join(lines[:i] + lines[i + 1 :]) for i, line in enumerate(lines) if line == barrier])
                self.assertTrue(before is None or barrier + before in "".join(lines))
                self.muster("check", name)

    def test_the_encoding_the_line_ends_and_the_permissions_stay(self) -> None:
        for encoding, end in ("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("latin-1", "\n"):
            with self.subTest(encoding):
                path = self.write("my é.comp", MIRROR.replace("\n", end).encode(encoding))
                path.chmod(0o640)
                self.muster("check", "--fix", path)
                self.assertEqual(path.read_bytes(), MENDED.replace("\n", end).encode(encoding))
                self.assertEqual((path.stat().st_mode & 0o777, self.files()), (0o640, ["my é.comp"]))

    def test_a_race_that_decides_a_barrier_is_mended_too(self) -> None:
        turn = "if (lane == 0) tile[0] = data[i];\nbarrier();\nif (tile[0] == 0) break;\n"
        self.write("a.comp", MIRROR.split("\ttile[lane]")[0] + f"for (uint i = 0; i < 9; ++i) {{\n{turn}}}\n}}\n")
        self.assertIn("[racy-exit]", self.muster("check", "a.comp", status=1))
        self.muster("check", "--fix", "--strict", "a.comp")
        self.assertEqual(self.read("a.comp").count(b"barrier();"), 2)

    def test_a_loop_without_braces_gets_them(self) -> None:
        loop = "for (uint s = 32; s > 0; s /= 2) if (lane < s) tile[lane] += tile[lane + s];"
        self.write("a.comp", MENDED.replace("\tdata[gl_GlobalInvocationID.x] = tile[63 - lane];", f"\t{loop}\n\tif (lane == 0) data[gl_GlobalInvocationID.x] = tile[0];"))
        self.muster("check", "--fix", "--strict", "a.comp")
        self.assertRegex(self.read("a.comp").decode(), r"s /= 2\)\s*\{[^{}]*barrier\(\);[^{}]*\}")

    def test_where_no_barrier_helps_the_file_stays_and_the_advice_says_why(self) -> None:
        for name, advice in {
            "spec_size_scan_adds_in_place.comp": "load into a local variable",
            "reset_and_count_per_dispatch.comp": "no barrier orders two workgroups",
            "one_binding_packed_to_half_size.comp": "nothing is fixed",
        }.items():
            with self.subTest(name):
                self.write(name, (FOLDER / name).read_bytes())
                before = self.stamps(".")
                self.assertIn(advice, self.muster("check", "--fix", name, status=1))
                self.assertEqual(self.rewritten(".", before), [])

    def test_an_include_is_left_alone_if_another_shader_would_hang(self) -> None:
        body = "float mirror(uint lane, float v) {\n    tile[lane] = v;\n    return tile[63 - lane];\n}\n"
        self.write("mirror.h", body)
        head = MIRROR.split("void main")[0] + '#include "mirror.h"\n'
        call = "data[gl_GlobalInvocationID.x] = mirror(gl_LocalInvocationIndex, 1.0);"
        self.write("all.comp", f"{head}void main() {{ {call} }}")
        self.write("one.comp", f"{head}void main() {{ if (gl_LocalInvocationIndex == 0) {{ tile[63] = 0; {call} }} }}")
        self.muster("check", "--fix", "all.comp", "one.comp", status=1)
        self.assertEqual(self.read("mirror.h").decode(), body)
        self.muster("check", "--fix", "all.comp")
        self.assertEqual(self.read("mirror.h").decode(), body.replace("    return", "    barrier();\n    return"))

    def test_sarif_carries_the_same_edit_and_writes_nothing(self) -> None:
        self.write("a.comp", MIRROR)
        (result,) = json.loads(self.muster("check", "--format", "sarif", "a.comp", status=1))["runs"][0]["results"]
        (edit,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
        region = edit["deletedRegion"]
        starts = [0, *(match.end() for match in re.finditer("\n", MIRROR))]
        at = starts[region["startLine"] - 1] + region["startColumn"] - 1
        self.assertEqual(MIRROR[:at] + edit["insertedContent"]["text"] + MIRROR[at:], MENDED)
        self.assertEqual(self.read("a.comp").decode(), MIRROR)


if __name__ == "__main__":
    unittest.main()
