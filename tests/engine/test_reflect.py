"""Reflection, from the command and the manifest. Offsets are worked out from the rules of std140 and std430."""

import json
import unittest
from typing import Any

from harness import CommandTest, kernel

KERNEL = """#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x_id = 3, local_size_x = 8, local_size_y = 2) in;
layout(constant_id = 1) const float gain = 0.5;
layout(constant_id = 2) const int shift = -3;
layout(constant_id = 4) const bool isFast = true;
struct Light { vec3 colour; float range; mat3 turn; };
layout(set = 1, binding = 2) uniform Scene { float time; Light lights[2]; layout(row_major) mat4x3 view; } scene;
layout(set = 0, binding = 5) writeonly buffer Results { uint count; int64_t values[]; };
layout(set = 0, binding = 1) uniform sampler2DArrayShadow shadows[3];
layout(set = 2, binding = 0) uniform texture2D everything[];
layout(set = 0, binding = 0, rgba16f) readonly uniform image3D unused;
layout(push_constant) uniform Push { layout(offset = 16) vec2 scale; uint frame; };
shared vec4 tile[10];
void main() {
    tile[frame] = vec4(gain * scene.time * scale.x);
    values[shift + int(frame)] = isFast ? int64_t(tile[0].x + texture(shadows[1], tile[1])) : 0;
}
"""

VERTEX = """#version 450
layout(location = 0) in vec3 position;
layout(location = 1) in mat2x4 turn;
layout(location = 3) in uvec2 ids;
layout(location = 2) out Surface { vec2 uv; flat int layer[2]; } surface;
layout(location = 5, component = 3) out float fog;
void main() { gl_Position = vec4(position, 1); surface.uv = turn[1].xy; fog = 1; }
"""

TWO_STAGES = """[[vk::binding(0)]] ConstantBuffer<float4> offset;
[[vk::binding(1)]] RWTexture2D<float> marks;
[shader("vertex")] float4 move(float4 at : POSITION) : SV_Position { return at + offset; }
[shader("fragment")] float4 paint() : SV_Target { marks[uint2(0, 0)] = 1; return 1; }
"""


def columns(items: list[dict[str, Any]], *keys: str) -> list[tuple[Any, ...]]:
    return [tuple(item.get(key) for key in keys) for item in items]


class Reflect(CommandTest):
    def entry_points(self, *arguments: Any) -> Any:
        reflection = json.loads(self.muster("reflect", *arguments))
        self.assertEqual(reflection["version"], 1)
        return reflection["entryPoints"]

    def test_a_kernel(self) -> None:
        [entry] = self.entry_points(self.write("a.comp", KERNEL))
        self.assertEqual(columns([entry], "name", "stage", "workgroupSize", "workgroupSizeIds", "sharedBytes"), [("main", "compute", [8, 2, 1], [3, None, None], 160)])
        self.assertEqual(columns(entry["resources"], "name", "set", "binding", "descriptorType", "count", "access", "isUsed"), [
            ("unused", 0, 0, "VK_DESCRIPTOR_TYPE_STORAGE_IMAGE", 1, "read", False),
            ("shadows", 0, 1, "VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER", 3, "read", True),
            ("Results", 0, 5, "VK_DESCRIPTOR_TYPE_STORAGE_BUFFER", 1, "write", True),
            ("scene", 1, 2, "VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER", 1, "read", True),
            ("everything", 2, 0, "VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE", 1, "read", False)])
        unused, shadows, results, scene, _ = entry["resources"]
        self.assertEqual(columns([unused["image"], shadows["image"]], "dimension", "format", "isArrayed", "isDepth"), [("3D", "VK_FORMAT_R16G16B16A16_SFLOAT", False, False), ("2D", None, True, True)])
        self.assertEqual(columns(results["members"], "offset", "size", "type", "arrayLengths", "arrayStrides"), [(0, 4, "uint32", None, None), (8, 0, "int64", [0], [8])])
        self.assertEqual(columns(scene["members"], "name", "offset", "size", "isRowMajor"), [("time", 0, 4, None), ("lights", 16, 128, None), ("view", 144, 48, True)])
        self.assertEqual(columns(scene["members"][1]["members"], "offset", "absoluteOffset", "components", "columns", "matrixStride"), [(0, 16, 3, None, None), (12, 28, None, None, None), (16, 32, 3, 3, 16)])
        self.assertEqual(columns(entry["pushConstants"], "offset", "size"), [(16, 12)])
        self.assertEqual(columns(entry["specializationConstants"], "id", "size", "default"), [(1, 4, 0.5), (2, 4, -3), (3, 4, 8), (4, 4, True)])
        self.assertEqual(columns([entry["requirements"]], "vulkanVersion", "features"), [("1.0", ["shaderInt64"])])

    def test_inputs_and_outputs(self) -> None:
        [entry] = self.entry_points(self.write("a.vert", VERTEX))
        self.assertEqual(columns(entry["inputs"], "name", "location", "locationCount", "format", "isUsed"), [
            ("position", 0, 1, "VK_FORMAT_R32G32B32_SFLOAT", True), ("turn", 1, 2, "VK_FORMAT_R32G32B32A32_SFLOAT", True), ("ids", 3, 1, "VK_FORMAT_R32G32_UINT", False)])
        self.assertEqual(columns(entry["outputs"][:4], "name", "location", "locationCount", "component", "builtIn"), [
            ("surface.uv", 2, 1, 0, None), ("surface.layer", 3, 2, 0, None), ("fog", 5, 1, 3, None), ("gl_Position", None, None, None, "Position")])

    def test_each_entry_point_has_its_own_resources_and_needs(self) -> None:
        move, paint = self.entry_points(self.write("a.slang", TWO_STAGES))
        self.assertEqual(columns(move["resources"] + paint["resources"], "name", "binding"), [("offset", 0), ("marks", 1)])
        self.assertNotIn("fragmentStoresAndAtomics", move["requirements"]["features"])
        self.assertIn("fragmentStoresAndAtomics", paint["requirements"]["features"])

    def test_an_extension_is_named_unless_the_version_has_it(self) -> None:
        source = self.write("a.comp", kernel("data[0] = uint(small);", "#extension GL_EXT_shader_16bit_storage : require\nlayout(binding = 1) buffer B { uint16_t small; };"))
        for version, extensions in (("1.0", ["VK_KHR_16bit_storage"]), ("1.1", [])):
            [entry] = self.entry_points(source, "--target-env", f"vulkan{version}")
            self.assertEqual(columns([entry["requirements"]], "vulkanVersion", "features", "extensions"), [(version, ["storageBuffer16BitAccess"], extensions)])

    def test_it_describes_the_module_that_was_emitted(self) -> None:
        self.muster("compile", "-O", "--spec", "3=32", "--reflect", self.write("a.comp", KERNEL), "-o", "a.spv")
        [entry] = json.loads(self.read("a.spv.json"))["entryPoints"]
        self.assertEqual([entry], self.entry_points("a.spv"))
        self.assertEqual((entry["workgroupSize"], len(entry["resources"])), ([32, 2, 1], 3))

    def test_only_an_earlier_reflection_is_replaced(self) -> None:
        self.write("a.comp", kernel())
        for flags in ([], ["--strip"]):
            self.muster("reflect", "a.comp", "-o", "a.json", *flags)
        for name in ("settings.json", "b.spv"):
            self.write(name, '{"mine": 1}')
            self.refused("usage", "would overwrite", "reflect", "a.comp", "-o", name)
        self.refused("usage", "one module at a time", "reflect", "a.comp", self.write("b.comp", kernel()))
        self.refused("usage", "no name to give its reflection", "compile", "a.comp", "--reflect", "-o", "-")

    def test_the_manifest_writes_it_and_takes_it_away_again(self) -> None:
        self.write("a.comp", kernel())
        self.write("b.comp", kernel())
        tables = '[[shader]]\nsources = ["a.comp"]\n[[shader]]\nsources = ["b.comp"]\nreflect = false\n'
        self.write("muster.toml", "version = 1\nreflect = true\n" + tables)
        self.muster("build")
        self.assertEqual(self.files("spv"), ["a.comp.spv", "a.comp.spv.json", "b.comp.spv"])
        self.assertEqual(self.read("spv/a.comp.spv.json").decode(), self.muster("reflect", "spv/a.comp.spv"))
        self.write("muster.toml", "version = 1\n" + tables)
        self.muster("build")
        self.assertEqual(self.files("spv"), ["a.comp.spv", "b.comp.spv"])
        self.write("muster.toml", 'version = 1\nreflect = "yes"\n' + tables)
        self.refused("manifest", "true or false", "build")


unittest.main()
