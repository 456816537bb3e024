"""What the layer sees, and where its findings go."""

import json
import sys
import unittest

from harness import BINARY_DIR, kernel
from layer_harness import APPLICATION, DIVERGENT, PLAIN, RACY_BY_CONSTANT, VALIDATION, LayerTest

VERTEX = "#version 450\nlayout(location = 0) out float v;\nvoid main() { v = gl_VertexIndex; gl_Position = vec4(v); }"
FRAGMENT = """#version 450
layout(location = 0) in float v;
layout(location = 0) out vec4 colour;
void main() { colour = vec4(0); if (v > 0.5) colour = vec4(dFdx(v * v)); }"""
MESH = """#version 450
#extension GL_EXT_mesh_shader : require
layout(local_size_x = 8) in;
layout(triangles, max_vertices = 3, max_primitives = 1) out;
layout(location = 0) out float v[];
void main() { SetMeshOutputsEXT(3, 1); if (gl_LocalInvocationIndex > 2) return; barrier(); v[gl_LocalInvocationIndex] = 1; }"""
RAYS = """#version 460
#extension GL_EXT_ray_tracing : require
layout(binding = 0) buffer Data { uint data[]; };
void main() { data[gl_LaunchIDEXT.x] = 1; }"""
TWO_KERNELS = """RWStructuredBuffer<uint> data;
[shader("compute")] [numthreads(8, 1, 1)] void good(uint id : SV_GroupIndex) { data[id] = 5; }
[shader("compute")] [numthreads(8, 1, 1)] void bad(uint id : SV_GroupIndex) { if (id < 4) GroupMemoryBarrierWithGroupSync(); data[id] = 2; }"""

# Stands in for the layer on a device that has several subgroup sizes.
DEVICE_WITH_SIZES = """
import json, os, shutil, sys
folder = os.environ["MUSTER_LAYER_FOLDER"]
shutil.copy(sys.argv[1], f"{folder}/modules/abc.spv")
shader = dict(module="abc", moduleName="", entry="main", stage=32, constants=[], subgroupSizes=json.loads(sys.argv[2]))
print("{broken", json.dumps(dict(kind=0, id=1, object=1, name="", shader=shader)), sep="\\n", file=open(f"{folder}/requests/a", "w"), flush=True)
"""


class WaysIn(LayerTest):
    def test_a_race_is_found_with_the_constant_that_causes_it_and_not_with_another(self) -> None:
        racy = self.shader("a.comp", RACY_BY_CONSTANT)
        self.run_steps([], f"compute={racy}", "constant=0,1", "constant=9,2", f"compute={racy}")
        self.assertEqual({each["sharedMemory"] for each in self.report["entryPoints"]}, {"proved"})
        text = self.run_steps([], "constant=0,2", f"compute={racy}", status=1)
        self.assertEqual(self.rules(), ["data-race"])
        self.assertIn("with the specialization constants 0=2", text)

    def test_a_divergent_barrier_in_a_shader_object_hangs_on_its_constant_too(self) -> None:
        source = kernel("if (EARLY && gl_LocalInvocationIndex > 3) return; barrier();", "layout(constant_id = 4) const bool EARLY = false;")
        shader = self.shader("a.comp", source)
        self.run_steps([], f"object={shader}")
        text = self.run_steps([], "constant=4,1", "pipeline-name=tiles", f"object={shader}", status=1)
        self.assertEqual(self.rules(), ["divergent-barrier"])
        self.assertIn("in the compute shader of 'tiles', with the specialization constants 4=true", text)

    def test_every_kind_of_pipeline_is_seen_and_validation_has_nothing_to_say(self) -> None:
        vertex, fragment = self.shader("a.vert", VERTEX), self.shader("a.frag", FRAGMENT)
        mesh, rays, plain = self.shader("a.mesh", MESH), self.shader("a.rgen", RAYS), self.shader("a.comp", PLAIN)
        steps = ["messenger", "pipeline-name=whole", f"graphics={vertex},{fragment}", "pipeline-name=linked", f"libraries={vertex},{fragment}",
                 "pipeline-name=meshes", f"graphics={mesh},{fragment}", "pipeline-name=rays", f"rays={rays}", "pipeline-name=object", f"binary={plain}",
                 "inline", "module-name=given inline", f"libraries={vertex},{fragment}", "require-subgroup-size", f"compute={plain}"]
        self.environment |= VALIDATION
        for flags, optimized in (["--wait"], 0), (["--wait", "--optimize"], 10):
            with self.subTest(flags):
                text = self.run_steps(flags, *steps, status=1)
                messages = [line.split(": ")[1] for line in text.splitlines() if line.startswith("messenger: ")]
                self.assertEqual(messages, ["warning muster-divergent-derivative", "error muster-divergent-barrier"], text)
                self.assertEqual(self.report["run"], {"shaders": 12, "withoutCode": 1, "unfinished": 0, "optimized": optimized})
                self.assertEqual([(each["stage"], each["debugNames"]) for each in self.report["entryPoints"]],
                                 [("vertex", ["given inline", "linked", "object", "whole"]), ("fragment", ["given inline", "linked", "meshes", "object", "whole"]),
                                  ("mesh", ["meshes"]), ("rayGeneration", ["rays"]), ("compute", ["given inline", "object"])])

    def test_only_what_a_pipeline_uses_is_checked(self) -> None:
        self.write("two.slang", TWO_KERNELS)
        self.tool("slangc", "two.slang", "-target", "spirv", "-fvk-use-entrypoint-name", "-O0", "-o", "two.comp.spv")
        text = self.run_steps(["--optimize"], f"module={self.shader('a.comp', DIVERGENT)}", "entry=good", "dispatch", "compute=two.comp.spv")
        self.assertIn("buffer: 5 5 5 5", text)
        self.assertEqual(([each["name"] for each in self.report["entryPoints"]], self.report["run"]["optimized"]), (["good"], 1))
        self.run_steps([], "entry=bad", "compute=two.comp.spv", status=1)

    def test_equal_shaders_are_checked_once_and_one_cause_is_one_finding(self) -> None:
        racy = self.shader("a.comp", RACY_BY_CONSTANT)
        steps = f'"$0" constant=0,2 compute={racy},{racy} destroy-instance object={racy} && "$0" constant=0,2 compute={racy} constant=0,4 compute={racy}'
        text = self.run_program([], "sh", "-c", steps, APPLICATION, status=1)
        self.assertEqual((self.report["run"]["shaders"], len(self.report["entryPoints"])), (5, 2))
        self.assertEqual((self.rules(), text.count("[data-race]")), (["data-race"], 1))

    def test_each_subgroup_size_that_the_driver_may_choose_is_checked(self) -> None:
        shader = self.shader("a.comp", kernel("if (gl_SubgroupID == 0) barrier();", "#extension GL_KHR_shader_subgroup_basic : require"))
        self.run_program([], sys.executable, "-c", DEVICE_WITH_SIZES, shader, "[8, 16]")
        self.run_program(["--dump", "dump"], sys.executable, "-c", DEVICE_WITH_SIZES, shader, "[4, 8, 16]", status=1)
        self.assertEqual((self.rules(), self.report["entryPoints"][0]["verdict"], len(self.files("dump"))), (["divergent-barrier"], "findings", 6))
        self.run_steps([], f"compute={self.shader('b.comp', PLAIN)}", "require-subgroup-size", "compute=b.comp.spv")
        [entry_point] = self.report["entryPoints"]
        self.assertEqual(len(entry_point["subgroupSizes"]), 1)

    def test_a_module_that_only_vulkan_forbids_is_checked_and_a_broken_one_is_counted(self) -> None:
        lines = self.tool("spirv-dis", self.shader("a.comp", DIVERGENT)).splitlines()
        self.write("a.spvasm", "\n".join(line for line in lines if "DescriptorSet" not in line))
        self.tool("spirv-as", "a.spvasm", "-o", "a.spv")
        self.run_program(["--dump", "dump"], sys.executable, "-c", DEVICE_WITH_SIZES, "a.spv", "[8]", status=1)
        flags, module = self.files("dump")
        self.assertIn("[divergent-barrier]", self.muster("check", f"dump/{module}", f"@dump/{flags}", status=1))
        self.run_program([], sys.executable, "-c", DEVICE_WITH_SIZES, self.write("b.spv", self.read("a.spv")[:200]), "[8]", status=2)
        self.assertEqual((self.rules(), self.report["summary"]["failedInputs"]), (["invalid-spirv"], 1))


class WaysOut(LayerTest):
    def test_the_messenger_is_called_in_a_later_call_or_with_wait_in_the_same(self) -> None:
        bad = self.shader("a.comp", DIVERGENT, "-g")
        (self.folder / "a.comp").unlink()
        for flags, pause in ([], ["await-message"]), (["--wait"], []):
            text = self.run_steps(flags, "messenger", f"compute={bad}", *pause, "say=made", f"compute={bad}", status=1)
            self.assertRegex(text, r"(?s)^messenger: error muster-divergent-barrier: a.comp:5:\d+: error: .*\nmade\n")
            self.assertEqual(text.count("messenger: "), 1)
            self.assertRegex(text, r"(?s)5 \| void main.*\nmade\n.*5 \| void main", "excerpts come from the module")

    def test_dumped_flags_repeat_the_check(self) -> None:
        header = "layout(constant_id = 1) const float BIG = 0.1; layout(constant_id = 2) const int LOW = 0; layout(constant_id = 3) const float KEPT = 0.1;"
        racy = self.shader("a.comp", RACY_BY_CONSTANT.replace("shared", f"{header} shared").replace("= cells[0]", "= cells[0] + uint(BIG * KEPT) + LOW"))
        self.run_steps(["--dump", "my dümp", "-Werror"], "constant=0,2", "constant=1,0x7f800000", "constant=2,0xfffffffd", f"compute={racy}", status=1)
        flags, module = self.files("my dümp")
        self.assertEqual(self.read(f"my dümp/{module}"), self.read(racy))
        self.assertIn("--spec 0=2\n--spec 1=bits:0x7f800000\n--spec 2=-3\n--spec 3=0.1\n", self.read(f"my dümp/{flags}").decode())
        offline = json.loads(self.muster("check", f"my dümp/{module}", f"@my dümp/{flags}", "--format", "json", status=1))
        self.assertEqual([each["fingerprint"] for each in offline["diagnostics"]], [each["fingerprint"] for each in self.report["diagnostics"]])

    def test_sarif_keeps_names_as_text(self) -> None:
        name = 'a "b" \\ {0} <ü>'
        self.muster("run", "--report", "out/r.sarif", "--", APPLICATION, f"module-name={name}", f"compute={self.shader('a.comp', DIVERGENT)}", status=1, env=self.environment)
        [result] = json.loads(self.read("out/r.sarif"))["runs"][0]["results"]
        self.assertEqual(result["ruleId"], "divergent-barrier")
        self.assertIn(name.replace("{0}", "{{0}}"), result["relatedLocations"][-1]["message"]["text"])

    def test_a_baseline_accepts_its_findings_through_edits_and_no_others(self) -> None:
        baseline = ["--baseline", "baseline.json"]
        named, with_lines = ["module-name=blur", "compute=a.comp.spv"], ["compute=b.comp.spv"]
        self.shader("a.comp", DIVERGENT)
        self.shader("b.comp", DIVERGENT, "-g")
        self.run_steps([*baseline, "--write-baseline"], *named)
        self.run_steps([*baseline, "--write-baseline"], *with_lines)
        self.shader("a.comp", DIVERGENT.replace("= 1", "= 2"))
        self.shader("b.comp", DIVERGENT.replace("= 1", "= 2"), "-g")
        text = self.run_steps(baseline, "messenger", *with_lines, *named)
        self.assertIn("2 findings accepted by the baseline", text)
        self.assertNotIn("messenger", text)
        self.run_steps(baseline, "module-name=sharpen", "compute=a.comp.spv", status=1)

    def test_without_muster_run_the_layer_starts_muster_and_reads_vkconfigs_settings(self) -> None:
        self.write("data/vulkan/settings.d/vk_layer_settings.txt", "\ufeff# Mine\r\nmuster_check.report = my rëport.json\r\nmuster_check.optimize = true\r\nmuster_check.dump =\r\n")
        self.environment |= {"VK_ADD_LAYER_PATH": f"{BINARY_DIR}/share/vulkan/explicit_layer.d", "VK_LOADER_LAYERS_ENABLE": "*MUSTER*", "VK_MUSTER_CHECK_FLAGS": "--verbose"}
        bad, plain = self.shader("a.comp", DIVERGENT), self.shader("b.comp", PLAIN)
        text = self.execute(APPLICATION, f"compute={plain}", "destroy-instance", f"compute={bad}", "crash", status=-9, env=self.environment)
        self.assertRegex(text, r"(?s)\[divergent-barrier\].*made 2 shaders.*has findings.*1 shader optimized, 1 left unchanged")
        self.assertEqual(len(json.loads(self.read("my rëport.json"))["entryPoints"]), 2)
        self.assertEqual(list((self.folder / "temporary").iterdir()), [])

        text = self.execute(APPLICATION, f"compute={bad}", env=self.environment | {"VK_MUSTER_CHECK_WAIT": "maybe"})
        self.assertRegex(text, r"(?s)muster_check.wait.*no shader is checked")


unittest.main()
