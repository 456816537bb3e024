"""Writes the tables of registry.hpp from Vulkan's vk.xml."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from generate_tables import CORE_STRUCTURE, SUBGROUP_OPERATIONS, camel_back

NAMED_ENUMS = (
    "VkBlendFactor VkBlendOp VkBorderColor VkCompareOp VkFilter VkFormat VkPhysicalDeviceType VkPolygonMode "
    "VkPrimitiveTopology VkResult VkSamplerAddressMode VkStencilOp VkVertexInputRate"
).split()
SUBGROUP_STAGES = "VERTEX TESSELLATION_CONTROL TESSELLATION_EVALUATION GEOMETRY FRAGMENT COMPUTE".split()


def for_vulkan(element: Element, attribute: str = "api") -> bool:
    return "vulkan" in element.get(attribute, "vulkan").split(",")


def version(name: str) -> str:
    return name.replace("VK_VERSION", "VK_API_VERSION") if name.startswith("VK_VERSION") else "0"


def alternatives(depends: str) -> list[list[str]]:
    """Multiplies out an expression in which + is "and" and a comma is "or". Both go from left to right."""
    tokens = iter(re.findall(r"[\w:]+|\S", depends))

    def read_group() -> list[list[str]]:
        ways: list[list[str]] = [[]]
        operator = "+"
        for token in tokens:
            if token == ")":
                break
            if token in "+,":
                operator = token
                continue
            operand = read_group() if token == "(" else [[token]]
            ways = [way + more for way in ways for more in operand] if operator == "+" else ways + operand
        return ways

    return read_group()


class Registry:
    def __init__(self, path: str) -> None:
        self.root = ElementTree.parse(path).getroot()
        self.versions = [each for each in self.root.findall("feature") if for_vulkan(each)]
        self.extensions = {
            each.attrib["name"]: each
            for each in self.root.findall("extensions/extension")
            if for_vulkan(each, "supported") and "platform" not in each.attrib
        }
        aliases = {each.attrib["name"]: each.attrib["alias"] for each in self.root.findall("types/type[@alias]")}
        self.providers: dict[str, list[str]] = {}
        for provider in [*self.versions, *self.extensions.values()]:
            name = provider.attrib["name"] if provider.tag == "extension" else "VK_VERSION_" + provider.attrib["number"]
            for required in filter(for_vulkan, provider.findall("require")):
                for each in required.findall("type"):
                    used = aliases.get(each.attrib["name"], each.attrib["name"])
                    self.providers.setdefault(used, []).append(name.replace(".", "_"))

    def structures(self) -> list[Element]:
        """Those that a device fills in, with the ones to prefer first."""
        found = [
            each
            for each in self.root.findall("types/type[@structextends]")
            if re.search("VkPhysicalDevice(Features|Properties)2", each.attrib["structextends"])
            and each.attrib["name"] in self.providers
            and each.find("member[type='VkBool32']") is not None
        ]
        names = {each: each.attrib["name"] for each in found}
        return sorted(found, key=lambda each: (not CORE_STRUCTURE.match(names[each]), not names[each].endswith("KHR")))

    def structure_rows(self) -> Iterator[str]:
        yield (
            '"VkPhysicalDeviceFeatures2", VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, '
            'sizeof(VkPhysicalDeviceFeatures2), true, true, VK_API_VERSION_1_0, ""'
        )
        for each in self.structures():
            name = each.attrib["name"]
            providers = self.providers[name]
            features = str("Features2" in each.attrib["structextends"]).lower()
            core = str(bool(CORE_STRUCTURE.match(name))).lower()
            extensions = " ".join(provider for provider in providers if provider in self.extensions)
            kind = each.findall("member")[0].attrib["values"]
            yield f'"{name}", {kind}, sizeof({name}), {features}, {core}, {version(providers[0])}, "{extensions}"'

    def flag_rows(self) -> Iterator[str]:
        for member in self.root.findall("types/type[@name='VkPhysicalDeviceFeatures']/member/name"):
            yield f'"{member.text}", 0, offsetof(VkPhysicalDeviceFeatures2, features.{member.text}), 1'
        for index, each in enumerate(self.structures(), 1):
            name = each.attrib["name"]
            for member in each.findall("member[type='VkBool32']/name"):
                yield f'"{member.text}", {index}, offsetof({name}, {member.text}), 1'
            if name == "VkPhysicalDeviceSubgroupProperties":
                for field, prefix, bits in (
                    ("Operations", "VK_SUBGROUP_FEATURE", SUBGROUP_OPERATIONS),
                    ("Stages", "VK_SHADER_STAGE", SUBGROUP_STAGES),
                ):
                    for bit in bits:
                        flag = f"SubgroupSupported{field}.{camel_back(bit)}"
                        yield f'"{flag}", {index}, offsetof({name}, supported{field}), {prefix}_{bit}_BIT'

    def extension_rows(self) -> Iterator[str]:
        for name, each in self.extensions.items():
            successor = name
            while successor in self.extensions:
                successor = self.extensions[successor].get("promotedto", "")
            needs = " ".join("+".join(way) for way in sorted(alternatives(each.get("depends", "")), key=len))
            yield f'"{name}", {version(successor)}, "{needs}"'

    def enumerant_rows(self) -> Iterator[str]:
        found = [each for name in NAMED_ENUMS for each in self.root.findall(f"enums[@name='{name}']/enum")]
        for provider in [*self.versions, self.extensions["VK_EXT_blend_operation_advanced"]]:
            found += [each for each in provider.findall("require/enum") if each.get("extends") in NAMED_ENUMS]
        for each in filter(for_vulkan, found):
            yield f'"{each.attrib["name"]}", {each.attrib["name"]}'


def main(registry_path: str, output_path: str) -> None:
    registry = Registry(registry_path)
    lines = ['#include "device/registry/registry.hpp"', "#include <cstddef>", "namespace muster::device::registry {"]
    for row_type, name, rows in (
        ("Structure", "structures", registry.structure_rows()),
        ("Flag", "flags", registry.flag_rows()),
        ("Extension", "extensions", registry.extension_rows()),
        ("Enumerant", "enumerants", registry.enumerant_rows()),
    ):
        lines += [f"constexpr {row_type} {name}Rows[] = {{", *(f"    {{{row}}}," for row in rows), "};"]
        lines.append(f"constinit const std::span<const {row_type}> {name} = {name}Rows;")
    Path(output_path).write_text("\n".join([*lines, "}", ""]), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
