"""`muster inspect` in its three formats."""

import json
import re
import unittest
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any

from harness import EXAMPLES, SOURCE_DIR, Argument, CommandTest, kernel

SCALE = """#version 450
layout(local_size_x = 32) in;
layout(push_constant) uniform Push { float gain, bias; uint stride; } push;
layout(set = 1, binding = 2) readonly buffer In { vec4 source[]; };
layout(binding = 0) writeonly buffer Out { vec4 target[]; };
shared float tile[32];
void main() {
    uint id = gl_LocalInvocationIndex;
    tile[id] = push.gain * push.bias + 1.0;
    barrier();
    vec4 a = source[id / push.stride], b = source[id];
    float near = tile[id ^ 1u];
    target[id] = a * near + b * a;
}
"""

PROMISED_FIELDS = """
accesses barrierIntervals binding block blocks bound bytes callGraph callees checkable column conditions consequence
constant consumers count entry entryPoints file findings first firstUse function functions groups hints hostWork
index-in-range indices input inputs kind lastUse line liveBytes localBytes location message name opcode operandCount
operands operation operations output outputs peak producer provedConditions read resources result results rule set
sharedBytes slots stage stageClone stages status subject successors uniformity unique-store-index value values
variable verdict version wordOffset workgroupSize written
""".split()


class Page(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.attributes: set[str] = set()
        self.text = ""
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data: str) -> None:
        self.text += data


def keys_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from keys_in(part)


class InspectTest(CommandTest):
    def plan(self, *arguments: Argument, status: int = 0) -> Any:
        self.muster("inspect", *arguments, "-o", "plan.json", status=status)
        return json.loads(self.read("plan.json"))

    def hinted(self, hint: str, *arguments: Argument) -> list[str]:
        return [each["opcode"] for each in self.plan(*arguments)["functions"][0]["operations"] if hint in each["hints"]]

    def test_one_screen_has_resources_pressure_groups_and_conditions(self) -> None:
        self.write("scale.comp", SCALE)
        text = self.muster("inspect", "scale.comp")
        self.assertRegex(text, r"set 1, binding 2 +storage buffer +In +read\n")
        self.assertIn("128 bytes of shared memory, 2 barrier intervals", text)
        self.assertRegex(text, r"pressure: \d+ bytes live at scale.comp:1[23]")
        self.assertRegex(text, r"host could do once: 1 group\n +scale.comp:9 +2 operations")
        self.assertRegex(text, r"scale.comp:11 +error +non-zero-divisor")
        self.write("long.comp", kernel("\n".join(f"data[data[{i}]] = data[0] * {i + 2};" for i in range(99))))
        self.assertLess(self.muster("inspect", "long.comp").count("\n"), 40)
        self.assertGreater(self.muster("inspect", "long.comp", "--all").count("\n"), 200)

    def test_a_layout_has_each_slot_once_and_binds_variables_by_name(self) -> None:
        self.write("scale.comp", SCALE)
        function = self.plan("scale.comp")["functions"][0]
        group = function["groups"][-1]
        self.assertEqual(len(group["operations"]), 3)
        self.assertEqual([function["values"][slot]["name"] for slot in group["slots"]][-1], "near")
        self.assertEqual(group["slots"], sorted(set(group["slots"])))
        self.assertEqual(group["operandCount"], len(group["slots"]))
        self.assertEqual([each["name"] for each in group["bound"]].count("source[]"), 2)
        self.assertEqual([function["values"][result]["bytes"] for result in group["results"]], [16])
        self.assertEqual([each["hostWork"] for each in function["groups"]].count(True), 1)

    def test_an_unknown_operation_ends_a_group(self) -> None:
        header = "#extension GL_EXT_shader_realtime_clock : require"
        for between, groups in ("", 1), ("clockRealtime2x32EXT();", 2):
            self.write("a.comp", kernel(f"uint x = data[0] + 1; {between} data[1] = x * x;", header))
            function = self.plan("a.comp")["functions"][0]
            self.assertEqual(len(function["groups"]), groups)
            self.assertEqual("opaque" in function["conditions"], groups == 2)

    def test_hints_and_the_folding_budget(self) -> None:
        body = "uint two = 2, unused = data[1] / two; uvec4 v = uvec4(two) + 1; data[0] = (v * data[2]).wzy[1];"
        self.write("a.comp", kernel(body))
        self.assertIn("OpUDiv", self.hinted("dead", "a.comp"))
        self.assertIn("OpIAdd", self.hinted("foldable", "a.comp"))
        self.assertEqual(self.hinted("foldable", "a.comp", "--folding-budget", "15"), [])
        self.assertEqual(self.hinted("dead", "a.comp", "-O"), [])
        self.assertEqual(self.hinted("control-flow", "a.comp"), ["OpReturn"])
        self.assertIn("OpAccessChain", self.hinted("aliases-first-operand", "a.comp"))
        self.write("b.comp", kernel("data[0] = floatBitsToUint(unpackHalf2x16(data[1]).y);"))
        self.assertEqual(self.hinted("composes-with-producer", "b.comp"), ["OpBitcast"])

    def test_only_open_conditions_are_listed_unless_all_are_asked_for(self) -> None:
        self.write("a.comp", kernel("data[gl_GlobalInvocationID.x] = 1u << (gl_GlobalInvocationID.x & 31);"))
        self.assertEqual(list(self.plan("a.comp")["functions"][0]["conditions"]), ["index-in-range"])
        shifts = self.plan("a.comp", "--all")["functions"][0]["conditions"]["shift-in-range"]
        self.assertEqual([(each["status"], each["consequence"]) for each in shifts], [("proved", "undefined-value")])

    def test_every_field_is_documented_and_none_has_gone(self) -> None:
        plan = self.plan(EXAMPLES / "difference_with_bug.comp", "--all", status=1)
        self.assertEqual((plan["version"], plan["findings"][0]["rule"]), (1, "divergent-barrier"))
        documented = re.findall(r"`([\w-]+)`", (SOURCE_DIR / "docs/inspect.md").read_text(encoding="utf-8"))
        self.assertEqual(set(keys_in(plan)) - set(documented), set())
        self.assertEqual(set(PROMISED_FIELDS) - set(keys_in(plan)), set())

    def test_the_call_graph_has_a_clone_for_each_stage(self) -> None:
        plan = self.plan(EXAMPLES / "grid.slang")
        self.assertEqual([each["stage"] for each in plan["entryPoints"]], ["vertex", "fragment", "compute"])
        clones = [each["stages"] for each in plan["callGraph"] if each["stageClone"] and "gridLine" in each["name"]]
        self.assertEqual(sorted(clones), [["compute"], ["fragment"], ["vertex"]])

    def test_the_page_is_self_contained_and_shader_text_stays_text(self) -> None:
        comment = """// </td></table><b title="x">&amp; é"""
        source = (EXAMPLES / "difference_with_bug.comp").read_text() + comment
        self.write("a<i>.comp", "\ufeff" + source.replace("\n", "\r\n"))
        self.muster("inspect", "a<i>.comp", "-o", "a.html", status=1)
        page = Page(self.read("a.html").decode())
        for text in comment, "a<i>.comp", "not every invocation reaches this barrier", "invocation", "dispatch":
            self.assertIn(text, page.text)
        self.assertEqual(page.tags & {"i", "script", "link", "img"}, set())
        self.assertEqual(page.attributes & {"src", "title"}, set())
        self.assertNotIn("\r", page.text)

    def test_a_module_shows_the_source_that_it_carries(self) -> None:
        self.write("scale.comp", SCALE)
        self.tool("glslang", "-V", "-g", "scale.comp", "-o", "lines.spv")
        self.tool("glslang", "-V", "scale.comp", "-o", "bare.spv")
        (self.folder / "scale.comp").unlink()
        self.assertIn("a * near + b * a", self.muster("inspect", "lines.spv", "--format", "html"))
        self.assertRegex(self.muster("inspect", "bare.spv"), r"in main, word \d+ +error +non-zero-divisor")

    def test_a_payload_or_a_ray_query_alone_makes_no_barrier_interval(self) -> None:
        task = "taskPayloadSharedEXT uint payload; void main() { EmitMeshTasksEXT(1, 1, 1); }"
        query = """layout(binding = 0) uniform accelerationStructureEXT scene;
            void main() { rayQueryEXT q; rayQueryInitializeEXT(q, scene, 0, 1, vec3(0), 0, vec3(1), 9); }"""
        for name, extension, code in ("a.task", "mesh_shader", task), ("a.comp", "ray_query", query):
            self.write(name, f"#version 460\n#extension GL_EXT_{extension} : require\n{code}")
            self.assertEqual(self.plan(name)["entryPoints"][0]["barrierIntervals"], [])

    def test_refusals(self) -> None:
        self.write("a.comp", kernel())
        self.write("bad.comp", kernel("oops"))
        self.refused("usage", "one shader at a time", "inspect", "a.comp", "bad.comp")
        self.refused("usage", "text, json, html", "inspect", "a.comp", "--format", "sarif")
        self.refused("usage", "a.comp", "inspect", "a.comp", "-o", "a.comp")
        self.refused("source-error", "bad.comp:5", "inspect", "bad.comp", "-o", "bad.html")
        self.assertEqual(self.files(), ["a.comp", "bad.comp"])


if __name__ == "__main__":
    unittest.main()
