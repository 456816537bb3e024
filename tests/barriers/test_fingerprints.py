"""What makes a finding a new one for a baseline, and what doesn't."""

import unittest

from harness import CommandTest

HEADER = """#version 460
layout(local_size_x = 64) in;
layout(push_constant) uniform Params { uint rows, count; };
layout(binding = 0) buffer Data { uint data[]; };
void reduce(uint n) { for (uint i = 0u; i < n; i++) barrier(); }
"""
ROW = "uint(float(x) / 64.0)"


def shader(body: str, before: str = "") -> str:
    return f"{HEADER}{before}\nvoid main() {{\nuint x = gl_GlobalInvocationID.x;\n{body}\n}}\n"


class Fingerprints(CommandTest):
    def assert_after_edits(self, original: str, accepted: list[str], new: list[str]) -> None:
        self.write("a.comp", original)
        self.assertIn("accepted", self.muster("check", "--check", "barriers", "a.comp", "--write-baseline", "base.json"))
        for text in accepted + new:
            with self.subTest(text):
                self.write("a.comp", text)
                self.muster("check", "--check", "barriers", "a.comp", "--baseline", "base.json", status=int(text in new))

    def test_a_condition(self) -> None:
        guard = f"if ({ROW} >= rows) return;\nbarrier();"
        self.assert_after_edits(
            shader(guard),
            accepted=[
                shader(f"if (count > 3u) data[x] = 1u;\n\n{guard}\ndata[0] = 2u;", "// a comment\nconst uint k = 2u;"),
                shader(f"uint row = {ROW};\nif (row >= rows) return;\nbarrier();"),
                shader(f"if ({ROW} >= rows || count == 0u) return;\nbarrier();"),
            ],
            new=[
                shader(f"if ({ROW} >= rows || x >= count) return;\nbarrier();"),
                shader(guard.replace("64.0", "32.0")),
                shader(f"{guard}\n{guard}"),
            ],
        )

    def test_callers(self) -> None:
        wrapper = "void twice(uint n) { reduce(n); }"
        self.assert_after_edits(
            shader(f"reduce({ROW});\ntwice({ROW});", wrapper),
            accepted=[shader(f"twice({ROW});\nreduce({ROW});", wrapper), shader(f"reduce({ROW});")],
            new=[
                shader(f"reduce({ROW});\nreduce({ROW});"),
                shader("reduce(x);"),
                shader(f"other({ROW});", wrapper.replace("twice", "other")),
            ],
        )

    def test_a_cause_behind_an_accepted_one(self) -> None:
        body = "uint n = 1u;\nif (%s >= rows) { n = 2u; barrier(); }\nif (n == 1u%s) barrier();"
        self.assert_after_edits(shader(body % (ROW, "")), accepted=[], new=[shader(body % (ROW, " && x < count"))])

    def test_another_entry_point(self) -> None:
        entry = '[shader("compute")] [numthreads(64, 1, 1)] void %s(uint lane : SV_GroupIndex) { sync(lane); }\n'
        source = "void sync(uint n) { if (n < 32) GroupMemoryBarrierWithGroupSync(); }\n"
        self.write("a.slang", source + entry % "first")
        self.muster("check", "a.slang", "--write-baseline", "base.json")
        self.write("a.slang", source + "".join(entry % name for name in ("first", "second")))
        self.muster("check", "a.slang", "--baseline", "base.json", status=1)


if __name__ == "__main__":
    unittest.main()
