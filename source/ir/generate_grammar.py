"""Turns the SPIRV-Headers grammars and opcode_facts.txt into the tables behind grammar.hpp and facts.hpp."""

import fnmatch
import json
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SHAPES = {
    "LiteralString": "String",
    "LiteralContextDependentNumber": "Number",
    "LiteralExtInstInteger": "ExtendedOpcode",
    "LiteralSpecConstantOpInteger": "SpecOpcode",
    "PairLiteralIntegerIdRef": "SwitchCase",
    "PairIdRefLiteralInteger": "IdThenLiteral",
    "PairIdRefIdRef": "Id",
}
REPEATS = {None: "Once", "?": "Optional", "*": "Any"}
# Every other set that muster reads takes ids alone.
SETS_WITH_LITERALS = {
    "OpenCL.DebugInfo.100": "opencl.debuginfo.100",
    "DebugInfo": "debuginfo",
    "OpenCL.std": "opencl.std.100",
}
NAMED_KINDS = ["ExecutionModel", "StorageClass", "BuiltIn", "Capability", "Decoration"]


class Tables:
    def __init__(self) -> None:
        self.operands: list[str] = []
        self.enumerants: list[str] = []
        self.kinds: dict[str, Json] = {}
        self.enum_spans: dict[str, str] = {}

    def add_kinds(self, grammar: Json) -> None:
        for kind in grammar.get("operand_kinds", []):
            self.kinds[kind["kind"]] = kind

    def enum_span(self, kind: Json) -> str:
        """The enumerants that take parameters, in the order in which those follow."""
        if kind["kind"] not in self.enum_spans:
            rows = sorted(
                (int(str(e["value"]), 0), self.operand_span(e["parameters"]))
                for e in kind["enumerants"]
                if e.get("parameters")
            )
            self.enum_spans[kind["kind"]] = f"{{{len(self.enumerants)}, {len(rows)}}}"
            self.enumerants += [f"{{{value}u, {span}}}" for value, span in rows]
        return self.enum_spans[kind["kind"]]

    def operand(self, operand: Json) -> str:
        kind = self.kinds[operand["kind"]]
        shape: str = SHAPES.get(kind["kind"]) or kind["category"]
        span = self.enum_span(kind) if shape.endswith("Enum") else "{0, 0}"
        return f"{{Shape::{shape}, Repeat::{REPEATS[operand.get('quantifier')]}, {span}}}"

    def operand_span(self, operands: list[Json]) -> str:
        rows = [self.operand(o) for o in operands if o["kind"] not in ("IdResultType", "IdResult")]
        self.operands += rows
        return f"{{{len(self.operands) - len(rows)}, {len(rows)}}}"


def read_facts(path: Path) -> list[tuple[str, str]]:
    patterns: list[tuple[str, str]] = []
    facts = ""
    for line in path.read_text().splitlines():
        if line.startswith("#"):
            continue
        if ":" in line:
            names, line = line.split(":")
            facts = " | ".join(f"Fact::{name}" for name in names.split())
        patterns += [(pattern, facts) for pattern in line.split()]
    return patterns


def facts_of(name: str, patterns: list[tuple[str, str]]) -> str:
    for pattern, facts in patterns:
        if pattern.startswith("GLSL.") == name.startswith("GLSL.") and fnmatch.fnmatchcase(name, pattern):
            return facts
    return "Fact::Opaque"


def array(declaration: str, rows: list[str]) -> str:
    return f"const {declaration}[] = {{\n" + "".join(f"    {row},\n" for row in rows) + "};\n"


def main() -> None:
    grammars, facts_path, output = (Path(argument) for argument in sys.argv[1:])

    def load(name: str) -> Json:
        grammar: Json = json.loads((grammars / f"{name}.grammar.json").read_text(encoding="utf-8"))
        return grammar

    core = load("spirv.core")
    patterns = read_facts(facts_path)
    tables = Tables()
    tables.add_kinds(core)

    opcodes = ['{"", false, false, {0, 0}}']
    rows = {}
    facts = {}
    for inst in core["instructions"]:
        operands = inst.get("operands", [])
        has = [str(any(o["kind"] == kind for o in operands)).lower() for kind in ("IdResultType", "IdResult")]
        rows[inst["opcode"]] = len(opcodes)
        facts[inst["opcode"]] = facts_of(inst["opname"][2:], patterns)
        opcodes.append(f'{{"{inst["opname"]}", {has[0]}, {has[1]}, {tables.operand_span(operands)}}}')

    extended = []
    for name, file in SETS_WITH_LITERALS.items():
        grammar = load(f"extinst.{file}")
        tables.add_kinds(grammar)
        tables.enum_spans = {}
        for inst in grammar["instructions"]:
            extended.append(f'{{"{name}", {inst["opcode"]}, {tables.operand_span(inst.get("operands", []))}}}')

    glsl = {inst["opcode"]: inst["opname"] for inst in load("extinst.glsl.std.450")["instructions"]}
    glsl_names = [glsl.get(number, "") for number in range(max(glsl) + 1)]
    limit = max(rows) + 1
    output.write_text(
        '#include "ir/facts.hpp"\n#include "ir/grammar.hpp"\n\nnamespace muster::grammar {\n'
        + f"const uint32_t opcodeLimit = {limit};\n"
        + f"const uint32_t glslLimit = {len(glsl_names)};\n"
        + array("uint16_t opcodeRows", [str(rows.get(opcode, 0)) for opcode in range(limit)])
        + array("Fact opcodeFacts", [facts.get(opcode, "Fact::Opaque") for opcode in range(limit)])
        + array("Fact glslFacts", [facts_of(f"GLSL.{name}", patterns) for name in glsl_names])
        + array("char* const glslNames", [f'"{name}"' for name in glsl_names])
        + array("OpcodeRow opcodes", opcodes)
        + array("OperandRow operands", tables.operands)
        + array("EnumerantRow enumerants", tables.enumerants)
        + array("ExtendedRow extended", [*extended, "{nullptr, 0, {0, 0}}"])
        + "".join(
            array(
                f"NameRow namesOf{kind}",
                [f'{{{e["value"]}, "{e["enumerant"]}"}}' for e in tables.kinds[kind]["enumerants"]] + ["{0, nullptr}"],
            )
            for kind in NAMED_KINDS
        )
        + "} // namespace muster::grammar\n"
    )


if __name__ == "__main__":
    main()
