"""What an application, a driver or a reader of the file can tell about a module, without its ids and its code."""

import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass

from harness import DEPENDENCY_DIR

TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|\S+', re.DOTALL)
INSTRUCTION = re.compile(r'^(?:(%\d+) = )?(Op\w+)((?:[^"\n]|"(?:[^"\\]|\\.)*")*)', re.MULTILINE | re.DOTALL)

# Code differs between optimizers, but these instructions show flags that change what a shader does.
TELLING = {"OpFNegate", "OpKill", "OpTerminateInvocation", "OpDemoteToHelperInvocation", "NMin", "NMax", "NClamp"}
OWN_STORAGE = {"Function", "Private", "Workgroup"}


@dataclass
class Instruction:
    result: str
    op: str
    operands: list[str]


class Module:
    def __init__(self, binary: bytes) -> None:
        command = [str(DEPENDENCY_DIR / "bin/spirv-dis"), "--raw-id", "--no-indent", "--no-header", "-"]
        text = subprocess.run(command, input=binary, capture_output=True, check=True).stdout.decode(errors="replace")
        self.version = f"{binary[6]}.{binary[5]}"
        self.code = [Instruction(result, op, TOKEN.findall(rest)) for result, op, rest in INSTRUCTION.findall(text)]
        self.by_id = {each.result: each for each in self.code if each.result}
        self.notes: dict[str, list[list[str]]] = defaultdict(list)
        for each in self.code:
            if re.fullmatch(r"Op(Member)?(Name|Decorate(Id|String)?)", each.op):
                self.notes[each.operands[0]].append(each.operands[1:])

    def describe(self, word: str, outer: tuple[str, ...] = ()) -> str:
        """Spells out an id by its definition, names and decorations."""
        if word not in self.by_id:
            return word
        if word in outer:
            return "itself"
        found = self.by_id[word]
        if found.op == "OpFunction":
            return "function"
        if found.op in ("OpConstant", "OpConstantComposite", "OpSpecConstantComposite"):  # Its parts tell what it is.
            return f"Constant({' '.join(self.describe(each) for each in found.operands)})"
        inner = (*outer, word)
        notes = sorted({" ".join(self.describe(each, inner) for each in note) for note in self.notes[word]} - {'""'})
        operands = " ".join(self.describe(each, inner) for each in found.operands)
        return f"{found.op[2:]}({operands}){notes or ''}"

    def is_visible(self, word: str) -> bool:
        found = self.by_id[word]
        return found.op != "OpVariable" or found.operands[1] not in OWN_STORAGE

    def stores_visibly(self, store: Instruction) -> bool:
        pointer_type = self.by_id[self.by_id[store.operands[0]].operands[0]]
        return pointer_type.operands[0] not in OWN_STORAGE

    def summary(self) -> list[str]:
        facts = {f"version {self.version}"}
        for each in self.code:
            op, operands = each.op, each.operands
            if op == "OpEntryPoint":
                facts.add(f"entry point {operands[0]} {operands[2]}")
                facts.update(f"{operands[2]} lists {self.describe(word)}" for word in operands[3:] if self.is_visible(word))
            elif re.fullmatch(r"OpCapability|OpExtension|OpMemoryModel|OpExecutionMode(Id)?|OpSource\w*|OpModuleProcessed", op):
                facts.add(" ".join([op, *map(self.describe, operands)]))
            elif op == "OpExtInstImport" and "NonSemantic" in operands[0]:
                facts.add(f"imports {operands[0]}")
            elif op == "OpString" and "\n" in operands[0]:
                facts.add(f"embeds {operands[0]}")
            elif op == "OpVariable" and operands[1] not in {*OWN_STORAGE, "Input", "Output"}:  # Those count if listed.
                facts.add(self.describe(each.result))
            elif op == "OpStore" and self.by_id[operands[1]].op.startswith("OpConstant") and self.stores_visibly(each):
                facts.add(f"stores {self.describe(operands[1])}")
            elif op == "OpDecorate" and operands[1] in ("SpecId", "LinkageAttributes") or operands[1:] == ["BuiltIn", "WorkgroupSize"]:
                facts.add(f"{self.describe(operands[0])} has {' '.join(operands[1:])}")
            elif op in ("OpName", "OpLine"):
                facts.add(f"has {op}")
            facts.update(f"does {word}" for word in TELLING & {op, *operands[2:3]})
        return sorted(facts)
