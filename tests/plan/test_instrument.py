"""--instrument, in `muster compile` and `muster test`."""

import unittest

from harness import SOURCE_DIR, CommandTest, kernel

DIVISION = kernel("data[gl_GlobalInvocationID.x] = 12u / data[gl_GlobalInvocationID.x];")

SLANG = """SHADER compute main SLANG
[[vk::binding(0)]] RWStructuredBuffer<int> data;
int scaled(int x) { return x > 1 ? 12 / (x - 5) : x * 0x40000000; }
[numthreads(8, 1, 1)]
void main(uint id : SV_DispatchThreadID) { data[id] = scaled(data[id]); }
END"""

DRAW = """#!amber
SHADER vertex vertex GLSL
#version 450
layout(location = 0) in vec2 position;
layout(binding = 0) uniform Shifts { uint shift; };
void main() { gl_Position = vec4(position, 0, 1u << (gl_VertexIndex == 2 ? shift : 0)); }
END
SHADER fragment fragment GLSL
#version 450
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform Shifts { uint shift; };
void main() {
    for (uint i = 0; i < shift; ++i) {
        colour = vec4(pow(distance(gl_FragCoord.xy, vec2(3.5, 1.5)) - 0.25, 2.0));
        if (colour.x > 0.0) discard;
    }
}
END
BUFFER frame FORMAT B8G8R8A8_UNORM
BUFFER shifts DATA_TYPE uint32 DATA 32 END
PIPELINE graphics draw
  ATTACH vertex
  ATTACH fragment
  FRAMEBUFFER_SIZE 8 8
  BIND BUFFER frame AS color LOCATION 0
  BIND BUFFER shifts AS uniform DESCRIPTOR_SET 0 BINDING 0
END
RUN draw DRAW_RECT POS 0 0 SIZE 8 8
"""


def script(shader: str, data: str) -> str:
    return f"""#!amber
{shader}
BUFFER data DATA_TYPE int32 DATA {data} END
PIPELINE compute pipeline
  ATTACH main
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN pipeline 1 1 1
"""


class InstrumentTest(CommandTest):
    def run_script(self, text: str, *flags: str, status: int) -> str:
        self.write("a.amber", text)
        return self.muster("test", "a.amber", "--device", "lavapipe", "--instrument", *flags, status=status)

    def test_a_violation_has_its_line_invocation_and_operands(self) -> None:
        text = self.run_script(script(SLANG, "0 0 0 0 0 0 5 0"), "-O", "--validation", status=1)
        self.assertRegex(text, r"a.amber:4:\d+: error: 12 is divided by 0, in invocation \(6, 0, 0\) \[non-zero-div")
        self.assertRegex(text, r"a.amber:6:\d+: note: called from here")

    def test_advice_is_printed_and_fails_nothing(self) -> None:
        text = self.run_script(script(SLANG, "0 -3 0 0 0 0 0 0"), status=0)
        self.assertIn("warning: -3 * 1073741824 overflows", text)

    def test_the_last_to_take_a_ticket_may_overwrite_what_others_stored(self) -> None:
        body = "data[gl_LocalInvocationIndex + 1] = 1; memoryBarrierBuffer();"
        body += "if (atomicAdd(data[0], 1u) + 1u == 8u) for (uint i = 1; i < 9; ++i) data[i] = 2;"
        self.run_script(script(f"SHADER compute main GLSL\n{kernel(body)}END", "0 " * 9), status=0)

    def test_two_blocks_with_one_binding_are_one_memory(self) -> None:
        header = "layout(binding = 0) buffer Pairs { uint first; uvec2 pairs[]; };"
        for body, races in {
            "data[2 + 2 * i] = i; pairs[i] = uvec2(i);": False,
            "data[i] = i; pairs[i + 3] = uvec2(i);": False,
            "data[3 + 2 * i] = i; pairs[i + 1] = uvec2(i);": True,
        }.items():
            with self.subTest(body):
                shader = kernel("uint i = gl_GlobalInvocationID.x;" + body, header)
                text = self.run_script(script(f"SHADER compute main GLSL\n{shader}END", "0 " * 32), status=int(races))
                self.assertEqual("[unique-store-index]" in text, races)

    def test_a_built_in_is_taken_from_its_block(self) -> None:
        self.muster("compile", "--instrument", SOURCE_DIR / "tests/plan/built_in_in_block.spvasm", "-o", "a.spv")
        text = self.tool("spirv-dis", "a.spv")
        self.assertIn("muster.site", text)
        self.assertEqual((text.count("BuiltIn VertexIndex"), text.count("BuiltIn InstanceIndex")), (1, 1))

    def test_comparing_leaves_the_untouched_run_alone(self) -> None:
        self.run_script(script(f"SHADER compute main GLSL\n{DIVISION}END", "1 2 3 4 5 6 7 8"), "--compare", status=0)

    def test_each_graphics_stage_reports_even_before_a_discard(self) -> None:
        text = self.run_script(DRAW, "--validation", status=1)
        self.assertIn("a.amber:6:1: error: 1 is shifted by 32 bits, in invocation (2, 0, 0)", text)
        self.assertRegex(text, r"a.amber:14:\d+: error: pow\(-0.25, 2\) is undefined, in invocation \(3, 1, 0\)")

    def test_the_buffer_goes_to_a_free_or_chosen_binding(self) -> None:
        self.write("a.comp", DIVISION)
        self.muster("compile", "a.comp", "--instrument", "-o", "free.spv")
        self.assertIn("OpDecorate %muster_report Binding 1\n", self.assembly("free.spv"))
        self.muster("compile", "a.comp", "--instrument", "--report-binding", "3:7", "-o", "chosen.spv")
        self.assertRegex(self.assembly("chosen.spv"), r"%muster_report DescriptorSet 3\n.*%muster_report Binding 7\n")
        for cause, flags in {
            "'Data' is there": ["a.comp", "--report-binding", "0:0"],
            "cannot be '4'": ["a.comp", "--report-binding", "4"],
            "instrumented already": ["free.spv"],
            "a library": ["a.comp", "--library"],
        }.items():
            self.refused("usage", cause, "compile", "--instrument", *flags, "-o", "refused.spv")

    def test_a_stripped_module_keeps_its_sites_and_reports_without_the_flag(self) -> None:
        self.write("a.comp", DIVISION)
        self.muster("compile", "a.comp", "--instrument", "--strip", "-O", "-o", "a.spv")
        self.write("a.amber", script("SHADER compute main SPIRV-BIN FILE a.spv", "1 1 1 0 1 1 1 1"))
        text = self.muster("test", "a.amber", "--device", "lavapipe", "-O", status=1)
        self.assertRegex(text, r"a.comp:5:\d+: error: 12 is divided by 0, in invocation \(3, 0, 0\)")

    def test_no_barrier_becomes_divergent(self) -> None:
        cases = (SOURCE_DIR / "tests/barriers/cases").glob("*.comp")
        safe = [case for case in cases if "<- barrier" not in case.read_text() and "--assume" not in case.read_text()]
        safe = [case for case in safe if "assumeUniform" not in case.read_text()]
        # These proofs follow a value through memory, and lose it at the guard that instrumenting puts there.
        safe = [case for case in safe if not case.name.startswith(("write_keeps_tested_bit", "own_value_"))]
        # This one's quotient is uniform unless the divisor is 0, and the instrumented shader then divides by 1.
        safe = [case for case in safe if case.name != "row_and_column_of_whole_groups.comp"]
        self.assertGreater(len(safe), 50)
        self.muster("compile", *safe, "--instrument", "--out-dir", "checked")
        # Reports read all three axes of the id, so workgroups that differ only in y seem to share their addresses.
        self.assertIn("not checked for races", self.muster("check", "checked", "--assume-one-workgroup"))


if __name__ == "__main__":
    unittest.main()
