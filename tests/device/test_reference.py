"""The reference device, and the faults that the runner once had, as a user meets them."""

import os
import re
import unittest

from harness import SOURCE_DIR, CommandTest

CASES = SOURCE_DIR / "tests/device/reference"
FAULTS = SOURCE_DIR / "tests/device/faults"


def script(body: str, declarations: str = "", rest: str = "", requirements: str = "", groups: int = 1) -> str:
    """Runs `body`, which is on line 8, in workgroups of 8, with `uint data[]` as 0 to 15."""
    return f"""#!amber
{requirements}
SHADER compute kernel GLSL TARGET_ENV vulkan1.1
#version 450
{declarations}
layout(local_size_x = 8) in; layout(binding = 0) buffer Data {{ uint data[]; }};
void main() {{ uint id = gl_LocalInvocationIndex;
    {body}
}}
END
BUFFER data DATA_TYPE uint32 SIZE 16 SERIES_FROM 0 INC_BY 1
PIPELINE compute pipeline
  ATTACH kernel
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN pipeline {groups} 1 1
{rest}
"""


class Reference(CommandTest):
    def run_script(self, text: str, *flags: str, status: int) -> str:
        return self.muster("test", self.write("a.amber", text).name, "--device", "reference", *flags, status=status)

    def test_each_case_gives_its_label_and_each_fixed_twin_passes(self) -> None:
        text = self.muster("test", CASES, "--device", "reference", status=1)
        self.assertIn("4 passed, 3 failed, 0 skipped", text)
        shaders = [path for path in CASES.iterdir() if path.suffix != ".amber"]
        self.assertEqual(len(shaders), 6)
        for shader in shaders:
            lines = shader.read_text().splitlines()
            label = lines[0].removeprefix("// expect: ")
            rules = re.findall(rf"{shader.name}:\d+\S* (?:error|warning): .*\[(\S+)\]", text)
            self.assertEqual(rules, [] if label == "ok" else [label], shader.name)
            for number, line in enumerate(lines, 1):
                if "<- here" in line:
                    self.assertIn(f"{shader.name}:{number}", text)

    def test_says_at_which_subgroup_sizes_a_script_fails(self) -> None:
        flags = ["test", str(CASES / "subgroup_taken_as_32.amber"), "--device", "reference", "--subgroup-size"]
        self.assertIn(".amber: at subgroup sizes 4, 8, 16, 64, 128\n", self.muster(*flags, "all", status=1))
        self.assertIn("expected 64, actual 32", self.muster(*flags, "16", status=1))
        self.refused("usage", "power of two", *flags, "24")

    def test_reports_each_kind_of_fault_at_its_line(self) -> None:
        for rule, body, declarations, groups in [
            ("data-race", "data[id] = gl_WorkGroupID.x;", "", 2),
            ("out-of-bounds", "data[id + 9] = 1;", "", 1),
            ("uninitialized-read", "data[id] = tile[id];", "shared uint tile[8];", 1),
            ("divergent-barrier", "if (data[id] > 3) barrier();", "", 1),
            ("endless-loop", "while (data[9] != 0) data[id] += 1;", "", 1),
            ("non-zero-divisor", "data[id] = 100 / data[id];", "", 1),
            ("shift-in-range", "data[id] = 1u << (data[id] * 5);", "", 1),
        ]:
            with self.subTest(rule):
                text = script(body, declarations, groups=groups)
                output = self.run_script(text, "--no-check", "--max-steps", "100000", status=1)
                self.assertRegex(output, rf"a\.amber:8\S* error: .*\[{rule}\]")

    def test_a_loop_goes_by_its_line_in_the_script(self) -> None:
        text = self.run_script(script("for (uint k = 0; k < data[id]; ++k) barrier();"), "--no-check", status=1)
        self.assertIn("in turn 1 of the loop at line 8", text)

    def test_a_descriptor_past_those_bound_is_out_of_bounds(self) -> None:
        blocks = "#extension GL_EXT_nonuniform_qualifier : require\nlayout(binding = 0) buffer B { uint x; } blocks[];"
        self.assertIn("[out-of-bounds]", self.run_script(script("blocks[nonuniformEXT(id)].x = 1;", blocks), status=1))

    def test_a_harmless_race_is_a_warning(self) -> None:
        text = self.run_script(script("data[0] = 5;", rest="EXPECT data IDX 0 EQ 5\nRUN pipeline 1 1 1"), status=0)
        self.assertEqual(len(re.findall(r"warning: .*\[harmless-race\]", text)), 1)

    def test_a_script_that_asks_for_robustness_may_leave_its_buffer(self) -> None:
        expectation = "EXPECT data IDX 0 EQ 12 13 14 15 0 0"
        self.run_script(script("data[id] = data[id + 12];", "", expectation, "DEVICE_FEATURE robustBufferAccess2"), status=0)

    def test_skips_by_name(self) -> None:
        clock = script("data[id] = clock2x32ARB().x;", "#extension GL_ARB_shader_clock : require")
        self.assertRegex(self.run_script(clock, status=0), "SKIP a.amber: .*OpReadClockKHR")
        drawing = "#!amber\nSHADER vertex v PASSTHROUGH\nPIPELINE graphics picture\nATTACH v\nEND"
        self.assertRegex(self.run_script(drawing, status=0), "SKIP a.amber: .*graphics pipelines, such as 'picture'")

    def test_loads_no_vulkan(self) -> None:
        self.write("a.amber", script("data[id] *= 2;", rest="EXPECT data IDX 0 EQ 0 2 4"))
        tracing = {**os.environ, "LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(self.folder / "loaded")}

        def libraries(device: str) -> bytes:
            self.muster("test", "a.amber", "--compare", "--device", device, env=tracing)
            return b"".join(path.read_bytes() for path in self.folder.glob("loaded.*"))

        self.assertNotIn(b"libvulkan", libraries("reference"))
        self.assertIn(b"libvulkan", libraries("lavapipe"))

    def test_is_listed_without_a_driver(self) -> None:
        text = self.muster("devices", env={**os.environ, "VK_DRIVER_FILES": str(self.folder / "none.json")})
        self.assertTrue(text.startswith("reference: "), text)
        self.assertIn("there is no Vulkan 1.1 device", text)


class Lavapipe(CommandTest):
    def test_the_runners_faults(self) -> None:
        text = self.muster("test", FAULTS, "--device", "lavapipe", "--validation", "-j1", status=2)
        self.assertRegex(text, r"SKIP \S*workgroup_past_limit.amber: .*maxComputeWorkGroupInvocations of 4096")
        self.assertRegex(text, r"SKIP \S*shared_memory_past_limit.amber: .*maxComputeSharedMemorySize of 262144")
        self.assertIn("has 64 bytes of push constants, but 'pc' holds only 4", text)
        self.assertRegex(text, r"PASS \S*feature_needs_another.amber\nPASS \S*instance_extension.amber")

    def test_compare_names_a_driver_that_folds_wrongly(self) -> None:
        text = self.muster("test", FAULTS / "driver_folds_wrongly.amber", "--device", "lavapipe", "--compare", status=1)
        self.assertIn("the likely culprit is the driver", text)

    def test_compare_names_a_script_with_undefined_behaviour(self) -> None:
        self.write("a.amber", script("data[id] = 100 / data[id];", rest="EXPECT data IDX 0 EQ 12345"))
        text = self.muster("test", "a.amber", "--device", "lavapipe", "--compare", status=1)
        self.assertRegex(text, r"(?s)a\.amber:8.*\[non-zero-divisor\].*the likely culprit is the script")

    def test_passes_over_the_subgroup_sizes_that_it_lacks(self) -> None:
        self.write("a.amber", script("data[id] *= 2;", rest="EXPECT data IDX 0 EQ 0 2 4"))
        flags = ["test", "a.amber", "--device", "lavapipe", "--validation", "--subgroup-size"]
        self.assertIn("PASS", self.muster(*flags, "all"))
        self.assertIn("SKIP a.amber: the device lacks subgroups of 128", self.muster(*flags, "128"))


if __name__ == "__main__":
    unittest.main()
