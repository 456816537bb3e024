"""Writes the tables of vulkan_tables.hpp from Vulkan's vk.xml and the SPIR-V grammar."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

SUBGROUP_OPERATIONS = "BASIC VOTE ARITHMETIC BALLOT SHUFFLE SHUFFLE_RELATIVE CLUSTERED QUAD".split()
CORE_STRUCTURE = re.compile(r"VkPhysicalDevice(Features2?|Vulkan1\d(Features|Properties))$")


def camel_back(name: str) -> str:
    first, *rest = name.lower().split("_")
    return first + "".join(word.title() for word in rest)


def way_to_enable(enable: Element) -> str:
    if "struct" in enable.attrib:
        structure, feature = enable.attrib["struct"], enable.attrib["feature"]
        return feature if CORE_STRUCTURE.match(structure) else f"{structure}.{feature}"
    if enable.get("member") == "subgroupSupportedOperations":
        bit = enable.attrib["value"].removeprefix("VK_SUBGROUP_FEATURE_").removesuffix("_BIT")
        if bit in SUBGROUP_OPERATIONS:
            return f"SubgroupSupportedOperations.{camel_back(bit)}"
        return enable.attrib["requires"].replace(",", " ")
    return enable.get("member") or enable.get("extension") or enable.get("version") or ""


def need_rows(registry: Element, kind: str, numbers: dict[str, int]) -> Iterator[str]:
    for each in registry.iter(kind):
        name = each.attrib["name"]
        ways = " ".join(filter(None, map(way_to_enable, each.findall("enable"))))
        feature = next((enable.attrib["feature"] for enable in each.findall("enable[@feature]")), "")
        if ways:
            yield f'"{name}", {numbers.get(name, 0xFFFFFFFF)}, "{ways}", "{feature}"'


def main(registry_path: str, grammar_path: str, output_path: str) -> None:
    registry = ElementTree.parse(registry_path).getroot()
    kinds = json.loads(Path(grammar_path).read_text(encoding="utf-8"))["operand_kinds"]
    capabilities = {
        name: each["value"]
        for kind in kinds
        if kind["kind"] == "Capability"
        for each in kind["enumerants"]
        for name in [each["enumerant"], *each.get("aliases", [])]
    }
    formats = registry.findall("enums[@name='VkFormat']/enum[@value]")
    lines = ['#include "reflect/vulkan_tables.hpp"', "namespace muster::reflection {"]
    for row_type, name, rows in (
        ("SpirvNeed", "capabilityNeeds", need_rows(registry, "spirvcapability", capabilities)),
        ("SpirvNeed", "extensionNeeds", need_rows(registry, "spirvextension", {})),
        ("VulkanFormat", "vulkanFormats", (f'"{each.attrib["name"]}", {each.attrib["value"]}' for each in formats)),
    ):
        lines += [f"constexpr {row_type} {name}Rows[] = {{", *(f"    {{{row}}}," for row in rows), "};"]
        lines.append(f"constinit const std::span<const {row_type}> {name} = {name}Rows;")
    Path(output_path).write_text("\n".join([*lines, "}", ""]), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
